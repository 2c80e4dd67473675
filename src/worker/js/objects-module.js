// The objects' compiled Wasm, which their bindings import from here. Most isolates never hold an
// object, and so are spared the time that it takes to validate.

/** @type {WebAssembly.Module | undefined} */
let module;

export { module as default };

/** This has to finish before the bindings are imported. */
export async function loadObjectsModule() {
  // The build leaves this import as it is, and so it names the file beside build/index.js.
  module = (await import("./objects.wasm")).default;
}
