// Runs a long-lived make target as a user would, on a free port and a state folder of its own.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { ROOT } from "../../scripts/lib/project.js";

/** A folder that is removed when test `t` ends. */
export async function temporaryFolder(t) {
  const folder = await mkdtemp(join(tmpdir(), "anteroom-"));
  t.after(() => rm(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** Resolves once the target has printed its address. It is stopped when test `t` ends. */
export async function startMake(t, target, settings) {
  const make = spawn("make", [target], {
    cwd: ROOT,
    env: { ...process.env, MAKEFLAGS: "", PORT: "0", ...settings },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(make, "exit");
  const stop = (signal = "SIGTERM") => {
    make.kill(signal);
    return exited;
  };
  t.after(() => stop());

  for await (const line of createInterface(make.stdout)) {
    const url = line.match(/http:\/\/127\.0\.0\.1:\d+/)?.[0];
    if (url) return { url, stop };
  }
  throw new Error(`make ${target} ended without printing an address`);
}
