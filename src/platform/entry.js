// The Worker's entry point: the Wasm's handler, without the cost of a class instance for each request.

import Entrypoint from "#wasm";

export { Directory, Relay, Room } from "#wasm";

// Rust's executor calls this for every task, and the runtime's own costs several times a promise's.
const settled = Promise.resolve();
globalThis.queueMicrotask = (callback) => void settled.then(callback);

// The method keeps worker-build's wrapper, which starts the Wasm afresh after a panic.
export default { fetch: new Entrypoint({}, {}).serve };
