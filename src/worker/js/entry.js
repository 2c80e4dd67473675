// The Worker's entry point: the Wasm's handler and objects, wrapped so that they outlive a trap.

/* global BUILD */

import Entrypoint from "#edge";
import { files } from "#files";
import { Context } from "./context.js";
import { numbers } from "./numbers.js";
import { guarded, recoveringObject, watchBindings, watchRuntime } from "./recovery.js";
import { runTemplate } from "./sandbox.js";
import { readCache, writeCache } from "./shared-cache.js";
import * as streams from "./streams.js";
import { Forwarded, afterRestart, awaitOrigin, awaitRelay } from "./resume.js";
import { hasTrapped } from "./wasm-globals.js";

watchRuntime(hasTrapped);
watchBindings(Entrypoint);

// The functions that `js.rs` declares.
Object.assign(globalThis, {
  anteroom: {
    build: () => BUILD,
    file: files.get.bind(files),
    numbers,
    runTemplate,
    readCache,
    writeCache,
    awaitOrigin,
    awaitRelay,
    ...streams,
  },
});

// Stored data belongs to these names, so they never change.
export const Board = recoveringObject("Board");
export const BoardRelay = recoveringObject("BoardRelay");
export const CodeList = recoveringObject("CodeList");
export const Pool = recoveringObject("Pool");
export const Directory = recoveringObject("Directory");
export const Notifier = recoveringObject("Notifier");
export const Relay = recoveringObject("Relay");
export const Room = recoveringObject("Room");

// The bare method spares each request a class instance and worker-build's proxies.
const { serve } = Entrypoint.prototype;

/**
 * Makes the Worker's handler. A project re-exports this from its main module, where workerd allows functions and
 * handlers, but no plain values.
 * @param {import("./worker.js").WorkerOptions<Env>} [options]
 * @returns {import("./worker.js").AnteroomWorker<Env>}
 */
export function createWorker({ forward } = {}) {
  if (forward !== undefined && typeof forward !== "function") {
    throw new TypeError("createWorker: forward must be a function");
  }
  return {
    fetch(request, env, runtime) {
      const context = new Context(runtime, env, forward);
      const answer = guarded(
        () => serve(request, env, context),
        () => afterRestart(request, env, context),
      );
      return answer instanceof Forwarded ? answer.answer : answer;
    },
  };
}

export default createWorker();
