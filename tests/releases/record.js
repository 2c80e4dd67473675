// Plays a sale on a release's build, and keeps what it leaves behind in a folder beside this file.
//
//   node tests/releases/record.js NAME BUILD_FOLDER

import { cpSync, globSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { format } from "prettier";
import { ROOT, builtWorker } from "../../scripts/lib/project.js";
import { saveObjects } from "../support/stored-objects.js";
import { playSale, refuseCalls } from "./play.js";
import { startShifted } from "./shifted.js";

/** Long ago, so that a test that leans on today's date fails at once. The main queue starts in minute 59. */
const START = Date.parse("2021-03-01T09:58:30Z");

const WRAPPERS = ["tests/releases/recording-worker.js", "tests/support/workers/shifted-worker.js"];

const [name, build] = process.argv.slice(2);
if (!/^\w[\w.-]*$/.test(name ?? "") || !build) {
  console.error("Usage: node tests/releases/record.js NAME BUILD_FOLDER");
  process.exit(1);
}

const cleanUps = [];
const t = { after: (cleanUp) => cleanUps.unshift(cleanUp) };
try {
  const site = await startShifted(t, {
    worker: stageWorker(),
    at: START,
    answerWebhook: refuseCalls,
  });
  const { served, ...sale } = await playSale(t, site);
  await site.anteroom.kill();
  const stoppedAt = site.now();

  const folder = join(import.meta.dirname, name);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(join(folder, "served"), { recursive: true });
  saveObjects(site.anteroom.state, join(folder, "objects"), site.shiftMs);
  const json = JSON.stringify({ stoppedAt, ...sale });
  writeFileSync(join(folder, "sale.json"), await format(json, { parser: "json", printWidth: 120 }));
  for (const [file, body] of Object.entries(served)) {
    writeFileSync(join(folder, "served", file), body);
  }
  console.log(`Recorded ${folder}`);
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
}

/** The wrappers import the build by relative path, so copies of them go beside a copy of it. */
function stageWorker() {
  const stage = join(ROOT, ".state", "recording");
  t.after(() => rmSync(stage, { recursive: true, force: true }));
  const built = ["index.js", ...globSync("*.wasm", { cwd: build })];
  for (const file of WRAPPERS) cpSync(join(ROOT, file), join(stage, file));
  for (const file of built) cpSync(join(build, file), join(stage, "build", file));
  const modules = [...WRAPPERS, ...built.map((file) => join("build", file))];
  return { ...builtWorker(), modules: modules.map((file) => join(stage, file)) };
}
