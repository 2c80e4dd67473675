// The upgrade guide's lines complete the wrangler.toml that `init` wrote in release 0.1.0, which is kept beside this test.

import assert from "node:assert/strict";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { parse } from "smol-toml";
import { ROOT } from "../../../scripts/lib/project.js";
import { run } from "../../support/programs/programs.js";

const read = (...path) => readFile(join(...path), "utf8");

/** Parses a wrangler.toml, in which the order of the bindings means nothing. */
function configOf(text) {
  const config = parse(text);
  for (const { durable_objects } of [config, ...Object.values(config.env)])
    durable_objects.bindings.sort((a, b) => a.name.localeCompare(b.name));
  return config;
}

test("a project of 0.1.0 that follows the guide is configured as a new project is", async (t) => {
  const project = await mkdtemp(join(tmpdir(), "anteroom-"));
  t.after(() => rm(project, { recursive: true }));
  await run([process.execPath, join(ROOT, "cli/anteroom.js"), "init", project]);

  const old = await read(import.meta.dirname, "wrangler-0.1.0.toml");
  const [, added] = (await read(ROOT, "docs/guides/upgrade.md")).match(/```toml\n(.*?)```/s);
  assert.deepEqual(configOf(old + added), configOf(await read(project, "wrangler.toml")));
});
