// Runs build/rehearse.wasm in a worker thread, which it keeps busy from start to end. src/rehearsal/wasm.rs is the other side.

import { readFileSync } from "node:fs";
import { parentPort, workerData } from "node:worker_threads";

/** The simulator tells of every simulated second, which is far more often than anyone can read. */
const PROGRESS_EVERY_MS = 100;

// Node's types leave this global out.
const { WebAssembly } = /** @type {any} */ (globalThis);

const request = Buffer.from(JSON.stringify(workerData));
const module = new WebAssembly.Module(
  readFileSync(new URL("../../build/rehearse.wasm", import.meta.url)),
);
const { exports } = new WebAssembly.Instance(module, { command: { read, tell } });
let progressAt = -Infinity;

try {
  exports.rehearse(request.length);
} catch (error) {
  // A failed allocation traps in this way. So does a panic, whose own message has come first.
  if (!(error instanceof WebAssembly.RuntimeError && String(error).includes("unreachable")))
    throw error;
  parentPort?.postMessage({ outOfMemory: true });
}

/** @param {number} start */
function read(start) {
  request.copy(bytesAt(start, request.length));
}

/**
 * @param {number} start
 * @param {number} length
 */
function tell(start, length) {
  const message = JSON.parse(bytesAt(start, length).toString());
  if (message.progress && performance.now() - progressAt < PROGRESS_EVERY_MS) return;
  progressAt = performance.now();
  parentPort?.postMessage(message);
}

/**
 * @param {number} start An address past 2 GB arrives as a negative number.
 * @param {number} length
 */
function bytesAt(start, length) {
  return Buffer.from(exports.memory.buffer, start >>> 0, length);
}
