// The Worker's entry point: the Wasm's handler and objects, wrapped so that they outlive a trap.

/* global PUBLIC_FILES */

import Entrypoint, * as wasm from "#wasm";
// This import is left as it is, and so names the file beside build/index.js.
import sandbox from "./sandbox.wasm";
import { recoveringHandler, recoveringObject, watchRuntime } from "./recovery.js";
import { templateRunner } from "./sandbox.js";

watchRuntime();

// The build fills this in. Keeping the files out of the Wasm spares a Rust build when they change.
const files = new Map(Object.entries(PUBLIC_FILES));
Object.assign(globalThis, { anteroomFile: files.get.bind(files) });

Object.assign(globalThis, { anteroomRunTemplate: templateRunner(sandbox) });

export const Board = recoveringObject(wasm.Board);
export const BoardRelay = recoveringObject(wasm.BoardRelay);
export const Directory = recoveringObject(wasm.Directory);
export const Notifier = recoveringObject(wasm.Notifier);
export const Relay = recoveringObject(wasm.Relay);
export const Room = recoveringObject(wasm.Room);

// The bare method spares each request a class instance and worker-build's proxies.
export default { fetch: recoveringHandler(Entrypoint.prototype.serve) };
