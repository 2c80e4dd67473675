// Notes the memory of each Wasm instance, which the release build does not export.

/** @typedef {{buffer: ArrayBuffer}} Memory */

/** The edge's, the objects' and a template's, and any that have since been replaced. @type {Memory[]} */
const memories = [];

/** Answers `/_wasm` with the size of them all together, and of the largest. */
export function reportMemory() {
  const sizes = memories.map(({ buffer }) => buffer.byteLength);
  const bytes = sizes.reduce((total, size) => total + size, 0);
  return Response.json({ bytes, largest: Math.max(0, ...sizes), instances: sizes.length });
}

const wasm = Reflect.get(globalThis, "WebAssembly");
wasm.Instance = new Proxy(wasm.Instance, {
  construct(Instance, args) {
    const instance = new Instance(...args);
    memories.push(instance.exports.memory);
    return instance;
  },
});
