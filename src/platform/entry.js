// The Worker's entry point: the Wasm's handler and objects, wrapped so that they outlive a trap.

/* global PUBLIC_FILES */

import Entrypoint, * as wasm from "#wasm";
// This import is left as it is, and so names the file beside build/index.js.
import sandbox from "./sandbox.wasm";
import { Context } from "./edge/context.js";
import { PassedOn, passOn } from "./edge/pass-on.js";
import * as sharedCache from "./edge/shared-cache.js";
import { answerWithoutWasm } from "./edge/stand-in.js";
import * as streaming from "./edge/streaming.js";
import { guarded, recoveringObject, watchRuntime } from "./recovery.js";
import { templateRunner } from "./sandbox.js";

watchRuntime();

// The build fills this in. Keeping the files out of the Wasm spares a Rust build when they change.
const files = new Map(Object.entries(PUBLIC_FILES));

// What the Rust calls.
Object.assign(globalThis, {
  anteroomFile: files.get.bind(files),
  anteroomRunTemplate: templateRunner(sandbox),
  anteroomSharedCache: sharedCache,
  anteroomStreaming: { ...streaming, passOn },
});

// Stored data belongs to these names, so they never change.
export const Board = recoveringObject(wasm.BoardObject);
export const BoardRelay = recoveringObject(wasm.BoardRelayObject);
export const Directory = recoveringObject(wasm.DirectoryObject);
export const Notifier = recoveringObject(wasm.NotifierObject);
export const Relay = recoveringObject(wasm.RelayObject);
export const Room = recoveringObject(wasm.RoomObject);

// The bare method spares each request a class instance and worker-build's proxies.
const { serve } = Entrypoint.prototype;

export default {
  /** @type {(request: Request, env: Env, runtime: ExecutionContext) => Response | Promise<Response>} */
  fetch(request, env, runtime) {
    const context = new Context(runtime);
    const answer = guarded(
      () => serve(request, env, context),
      () => answerWithoutWasm(request, env, context),
    );
    return answer instanceof PassedOn ? answer.answer : answer;
  },
};
