// The files that `wrangler deploy` would upload are a working waiting room.

import { mkdir, mkdtemp, readFile, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { parse, stringify } from "smol-toml";
import { ROOT, builtWorker } from "../../../scripts/lib/project.js";
import { assertFromOrigin, assertWaitingPage, startSite } from "../../support/index.js";
import { run } from "../../support/programs/programs.js";

/** Has wrangler write its bundle into `folder`, and returns the modules, the entry first. */
async function bundle(folder) {
  const config = parse(await readFile(join(ROOT, "wrangler.toml"), "utf8"));
  // Building again would replace files that other tests are running.
  delete config.build;
  const [file, outdir] = [join(folder, "wrangler.toml"), join(folder, "out")];
  await writeFile(file, stringify({ ...config, main: join(ROOT, config.main) }));
  await run(["wrangler", "deploy", "--dry-run", "--config", file, "--outdir", outdir]);
  const wasm = (await readdir(outdir)).filter((name) => name.endsWith(".wasm"));
  return ["index.js", ...wasm].map((name) => join(outdir, name));
}

test("a visitor gets through the queue on wrangler's bundle", async (t) => {
  // Modules are named by their path within the project.
  await mkdir(join(ROOT, ".wrangler"), { recursive: true });
  const folder = await mkdtemp(join(ROOT, ".wrangler", "bundle-"));
  t.after(() => rm(folder, { recursive: true }));
  const worker = { ...builtWorker(), modules: await bundle(folder) };
  const { anteroom } = await startSite({ worker });

  await anteroom.createEvent("sale", { routes: ["/tickets/*"], ratePerMinute: 0 });
  const visitor = anteroom.visitor("sale");
  assertWaitingPage(await visitor.navigate("/tickets/a"));
  await anteroom.admit("sale", { count: 1 });
  await visitor.untilAdmitted();
  assertFromOrigin(await visitor.navigate("/tickets/a"));
});
