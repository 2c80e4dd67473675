// What the Wasm's generated bindings get in place of four of the runtime's globals, so that `recovery.js` can watch them.
//
// scripts/bundle.js has the bindings import them from this file. The real globals stay as they are, because a team's
// own code may share the isolate, and its tasks, streams and errors are none of Anteroom's business.

import { closeOnRestart, queueTask } from "./recovery.js";

/**
 * What an instance exports. The bindings set the word at `__instance_terminated` when an exception leaves it.
 * @typedef {{memory: WebAssembly.Memory, __instance_terminated: WebAssembly.Global}} Exports
 */

/** The current instance of each module. @type {Map<WebAssembly.Module, Exports>} */
const current = new Map();

/** Tells a trap in Anteroom's Wasm from an error of the same kind in other code. */
export function hasTrapped() {
  return [...current.values()].some(
    ({ memory, __instance_terminated: flag }) =>
      new Int32Array(memory.buffer)[flag.value / 4] !== 0,
  );
}

/**
 * Makes an instance, and notes it as the current one.
 * @param {WebAssembly.Module} module
 * @param {WebAssembly.Imports} imports
 */
function Instance(module, imports) {
  const instance = new globalThis.WebAssembly.Instance(module, imports);
  current.set(module, /** @type {Exports} */ (instance.exports));
  return instance;
}

export const WebAssembly = Object.create(globalThis.WebAssembly, { Instance: { value: Instance } });

/**
 * Passes on only the errors of Anteroom's Wasm. The bindings would give their instance up after a trap in any Wasm.
 * @param {string} type
 * @param {(event: Event) => void} listener
 */
export function addEventListener(type, listener) {
  globalThis.addEventListener(type, (event) => hasTrapped() && listener(event));
}

/**
 * Rust's executor calls this for every task. The runtime's own costs several times a promise's, and would hide a task's
 * trap.
 */
export const queueMicrotask = queueTask;

/** Makes the pipe of an event stream. A restart closes it, which has its client reconnect. */
export function IdentityTransformStream() {
  const { readable, writable } = new globalThis.IdentityTransformStream();
  return { readable, writable: { getWriter: () => closeOnRestart(writable.getWriter()) } };
}
