// Runs a long-lived make target as a user would, on a free port and a state folder of its own.

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT } from "../../../scripts/lib/project.js";
import { start } from "./program.js";

/** A folder that is removed when test `t` ends. */
export async function temporaryFolder(t) {
  const folder = await mkdtemp(join(tmpdir(), "anteroom-"));
  t.after(() => rm(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** Resolves once the target has printed its address. It is stopped when test `t` ends. */
export async function startMake(t, target, settings) {
  const env = { ...process.env, MAKEFLAGS: "", PORT: "0", ...settings };
  const { stop, untilLine } = start(t, "make", [target], { cwd: ROOT, env });
  const address = /http:\/\/127\.0\.0\.1:\d+/;
  const [url] = (await untilLine(address)).match(address);
  return { url, stop };
}
