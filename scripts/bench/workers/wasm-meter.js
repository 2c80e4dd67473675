// Notes the memory of each Wasm instance, which the release build does not export.

/** @typedef {{buffer: ArrayBuffer}} Memory */

/** The build's own comes first. Others are a template's sandbox, or follow a panic. @type {Memory[]} */
const memories = [];

/** Answers `/_wasm`. `bytes` is the latest instance's, and `totalBytes` that of all together. */
export function reportMemory() {
  const sizes = memories.map(({ buffer }) => buffer.byteLength);
  const totalBytes = sizes.reduce((total, bytes) => total + bytes, 0);
  return Response.json({ bytes: sizes.at(-1), totalBytes, instances: sizes.length });
}

const wasm = Reflect.get(globalThis, "WebAssembly");
wasm.Instance = new Proxy(wasm.Instance, {
  construct(Instance, args) {
    const instance = new Instance(...args);
    memories.push(instance.exports.memory);
    return instance;
  },
});
