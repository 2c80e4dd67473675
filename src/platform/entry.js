// The Worker's entry point: the Wasm's handler, without the cost of a class instance for each request.

/* global PUBLIC_FILES */

import Entrypoint from "#wasm";

export { Board, BoardRelay, Directory, Notifier, Relay, Room } from "#wasm";

// Rust's executor calls this for every task, and the runtime's own costs several times a promise's.
const settled = Promise.resolve();
globalThis.queueMicrotask = (callback) => void settled.then(callback);

// The build fills this in. Keeping the files out of the Wasm spares a Rust build when they change.
const files = new Map(Object.entries(PUBLIC_FILES));
Object.assign(globalThis, { anteroomFile: files.get.bind(files) });

// The method keeps worker-build's wrapper, which starts the Wasm afresh after a panic.
export default { fetch: new Entrypoint({}, {}).serve };
