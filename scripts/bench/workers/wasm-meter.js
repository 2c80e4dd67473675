// Notes the memory of each Wasm instance, which the release build does not export.

/** @typedef {{buffer: ArrayBuffer}} Memory */

/** More than one means that a panic made the build start afresh. @type {Memory[]} */
export const memories = [];

const wasm = Reflect.get(globalThis, "WebAssembly");
wasm.Instance = new Proxy(wasm.Instance, {
  construct(Instance, args) {
    const instance = new Instance(...args);
    memories.push(instance.exports.memory);
    return instance;
  },
});
