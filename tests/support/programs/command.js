// Runs the command `anteroom` as a user would.

import assert from "node:assert/strict";
import { join } from "node:path";
import { ROOT } from "../../../scripts/lib/project.js";
import { lineFinder, run, start } from "./program.js";

export const COMMAND = join(ROOT, "cli/anteroom.js");

export const aimedAt = (anteroom, env) => ({
  ANTEROOM_URL: anteroom.url,
  ANTEROOM_TOKEN: anteroom.env.ADMIN_TOKEN,
  ...env,
});

/** Aims it at `anteroom`, with its admin token. */
export function runCommand(anteroom, args, { cwd, env } = {}) {
  return run(process.execPath, [COMMAND, ...args], { cwd, env: aimedAt(anteroom, env) });
}

/** The same for a command that goes on. `untilLine` resolves to the next line that matches. */
export function startCommand(t, anteroom, args, { cwd, env } = {}) {
  const options = { cwd, env: aimedAt(anteroom, env), stdio: "pipe" };
  const { child, stop, untilLine } = start(t, process.execPath, [COMMAND, ...args], options);
  return { child, stop, untilLine, untilError: lineFinder(child.stderr) };
}

export function assertEnds({ status, output }, expected, pattern = /./) {
  assert.equal(status, expected, output);
  assert.match(output, pattern);
}
