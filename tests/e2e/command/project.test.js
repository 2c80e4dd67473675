// `init` and `dev`. tests/browser/package.test.js has them as they come from the tarball.

import assert from "node:assert/strict";
import { readFile, rename } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { COMMAND, assertEnds, startCommand } from "../../support/programs/command.js";
import { temporaryFolder } from "../../support/programs/make.js";
import { run } from "../../support/programs/program.js";

test("init names no package that a registry might hold under our name", async (t) => {
  const folder = await temporaryFolder(t);
  assertEnds(await run(process.execPath, [COMMAND, "init", folder]), 0, /Install this package/);
  const { dependencies } = JSON.parse(await readFile(join(folder, "package.json"), "utf8"));
  assert.deepEqual(Object.keys(dependencies), ["wrangler"]);
});

test("dev follows an event's file to its new name", async (t) => {
  const cwd = await temporaryFolder(t);
  await run(process.execPath, [COMMAND, "init"], { cwd });
  const start = () => startCommand(t, { env: {} }, ["dev", "--port", "0"], { cwd });
  const first = start();
  await first.untilLine(/listening/);
  await first.stop();

  await rename(join(cwd, "events/summer.json"), join(cwd, "events/winter.json"));
  const second = start();
  const [url] = (await second.untilLine(/listening/)).match(/http\S+/);
  assert.equal((await (await fetch(`${url}/tickets/`)).json()).event, "winter");
  await second.stop();
});
