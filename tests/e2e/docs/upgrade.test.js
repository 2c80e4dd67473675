// The guide to upgrading starts from an older project than the other guides do, so its lines are checked here.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { parse, stringify } from "smol-toml";
import { ROOT } from "../../../scripts/lib/project.js";
import { COMMAND } from "../../support/programs/command.js";
import { temporaryFolder } from "../../support/programs/make.js";
import { run } from "../../support/programs/program.js";

const CLASSES_OF_0_1_0 = ["Room", "Relay", "Directory", "Notifier", "Board", "BoardRelay"];

/** Parses a wrangler.toml, with only the classes that `keeps` accepts, and their bindings in one order. */
function configOf(toml, keeps = () => true) {
  const config = parse(toml);
  for (const name of Object.keys(config.exports)) if (!keeps(name)) delete config.exports[name];
  for (const { durable_objects: objects } of [config, ...Object.values(config.env)]) {
    objects.bindings = objects.bindings
      .filter(({ class_name }) => keeps(class_name))
      .toSorted((a, b) => a.name.localeCompare(b.name));
  }
  return config;
}

test("the lines that upgrade.md adds to 0.1.0's wrangler.toml give today's", async (t) => {
  const folder = await temporaryFolder(t);
  await run(process.execPath, [COMMAND, "init", folder]);
  const today = await readFile(join(folder, "wrangler.toml"), "utf8");
  const old = stringify(configOf(today, (name) => CLASSES_OF_0_1_0.includes(name)));

  const guide = await readFile(join(ROOT, "docs/guides/upgrade.md"), "utf8");
  const [, added] = guide.match(/^```toml\n(.*?)^```/ms);
  assert.deepEqual(configOf(`${old}\n${added}`), configOf(today));
});
