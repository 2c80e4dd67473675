// Runs another program from a test.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

/** Resolves to the exit status and all that was printed. */
export function run(program, args, options) {
  return new Promise((resolve) => {
    execFile(program, args, options, (error, stdout, stderr) =>
      resolve({ status: error ? error.code : 0, output: stdout + stderr }),
    );
  });
}

/** Starts a program that goes on. It is stopped when test `t` ends. */
export function start(t, program, args, options) {
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "inherit"], ...options });
  const exited = once(child, "exit");
  const stop = (signal) => (child.kill(signal), exited);
  t.after(() => stop());
  return { child, stop, untilLine: lineFinder(child.stdout) };
}

/** Returns a function that resolves to the next line of `stream` that matches a pattern. */
export function lineFinder(stream) {
  const lines = createInterface(stream)[Symbol.asyncIterator]();
  return async (pattern) => {
    for (let line; !(line = await lines.next()).done;) {
      if (pattern.test(line.value)) return line.value;
    }
    assert.fail(`it ended without printing ${pattern}`);
  };
}
