// Makes the Wasm of a Worker trap, and tells whether it has restarted.

import assert from "node:assert/strict";
import { eventually } from "./eventually.js";
import { wrappedWorker } from "./workers/wrapped.js";

/** With `apart`, the edge and each class of object have an isolate of their own. */
export function trappingWorker({ apart } = {}) {
  const worker = wrappedWorker("trapping-worker.js");
  const homes = Object.values(worker.objects).map((name) => ({ name, classes: [name] }));
  return apart ? { ...worker, services: [{ name: "worker" }, ...homes] } : worker;
}

/** One request to the isolate of `part`, which is `edge` or a class. */
async function control(anteroom, part, options) {
  const binding = part === "edge" ? "" : part.replace(/\B[A-Z]/, "_$&").toUpperCase();
  const response = await anteroom.request(`/_traps?binding=${binding}`, options);
  assert.equal(response.status, 200, response.text);
  return response.json;
}

/** The log lines in which the isolate of `part` has told of a restart. */
export const restartsOf = async (anteroom, part = "edge") =>
  (await control(anteroom, part)).restarts;

/**
 * Plans one trap, and resolves to a function that waits until it has sprung.
 *
 * It springs when `handler`, such as `Room.alarm` or `edge.fetch`, next runs, or with `later`
 * after that has returned its promise. `calling` delays it until the Wasm calls a JavaScript
 * function with that in its name. `kind` is one of the `TRAPS` of trapping-worker.js.
 */
export async function planTrap(anteroom, trap) {
  const [part] = trap.handler.split(".");
  const { sprung } = await control(anteroom, part, { method: "PUT", json: trap });
  return () =>
    eventually(async () => (await control(anteroom, part)).sprung > sprung, {
      intervalMs: 20,
      timeoutMs: 60_000,
    });
}
