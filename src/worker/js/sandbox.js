// Runs operators' templates in a Wasm instance of their own, which is thrown away if it traps.

const MIB = 1 << 20;

/**
 * Calls and turns of loops, as `sandbox/meter.wat` counts them. The built-in page takes 150,000,
 * and compiling a template of 64 KiB up to 7 million. A run that takes more traps.
 */
const MAX_STEPS = 50_000_000;

/** A larger page is an error. It would be copied into the Worker's Wasm, which never shrinks. */
const MAX_PAGE_BYTES = 2 * MIB;

/** An instance that has grown past this is dropped, along with the templates that it compiled. */
const MAX_KEPT_BYTES = 8 * MIB;

/** How long a template that trapped is not rendered again, as a crowd would pay for each try. */
const REST_MS = 10_000;

/**
 * What `sandbox/lib.rs` and `sandbox/meter.wat` export.
 * @typedef {object} Sandbox
 * @property {WebAssembly.Memory} memory
 * @property {WebAssembly.Global} steps_left
 * @property {(length: number) => void} resize_buffer
 * @property {() => number} buffer_start
 * @property {() => number} buffer_length
 * @property {(templateLength: number) => number} run
 */

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** @type {ReturnType<typeof templateRunner> | undefined} */
let runner;

/**
 * Runs a template as `templateRunner` describes. It loads the sandbox at its first call, so that an
 * isolate with no template to run does not spend its start on that.
 * @param {string} template
 * @param {string} [contextJson]
 */
export async function runTemplate(template, contextJson) {
  if (!runner) {
    // The build leaves this import as it is, and so it names the file beside build/index.js.
    const { default: module } = await import("./sandbox.wasm");
    runner ??= templateRunner(module);
  }
  return runner(template, contextJson);
}

/**
 * Makes a function that renders a template with a context, or with none only compiles it. The
 * function throws an error whose message tells the operator what is wrong.
 * @param {WebAssembly.Module} module
 * @returns {(template: string, contextJson?: string) => string}
 */
export function templateRunner(module) {
  /** @type {Sandbox | undefined} */
  let sandbox;
  /** @type {{template: string, error: Error, until: number}[]} */
  let resting = [];

  return (template, contextJson = "") => {
    resting = resting.filter(({ until }) => until > Date.now());
    const known = contextJson && resting.find((each) => each.template === template);
    if (known) throw known.error;

    const current = sandbox ?? /** @type {Sandbox} */ (new WebAssembly.Instance(module).exports);
    sandbox = undefined;
    let isRendered;
    try {
      isRendered = run(current, template, contextJson);
    } catch (trap) {
      const error = new Error(causeOf(trap, current));
      if (contextJson) resting.push({ template, error, until: Date.now() + REST_MS });
      throw error;
    }
    if (current.memory.buffer.byteLength <= MAX_KEPT_BYTES) sandbox = current;

    const output = bufferOf(current);
    if (output.length > MAX_PAGE_BYTES) throw new Error("too large: a page may be 2 MiB");
    if (!isRendered) throw new Error(decoder.decode(output));
    return decoder.decode(output);
  };
}

/**
 * Returns whether the sandbox's buffer now holds a page, rather than an error's message.
 * @param {Sandbox} sandbox
 * @param {string} template
 * @param {string} contextJson
 */
function run(sandbox, template, contextJson) {
  const [source, context] = [encoder.encode(template), encoder.encode(contextJson)];
  sandbox.steps_left.value = MAX_STEPS;
  sandbox.resize_buffer(source.length + context.length);
  const input = bufferOf(sandbox);
  input.set(source);
  input.set(context, source.length);
  return sandbox.run(source.length) === 1;
}

/**
 * Returns a view of the sandbox's buffer, which is good until its next run.
 * @param {Sandbox} sandbox
 */
function bufferOf(sandbox) {
  // These calls take steps too, and the run may have left none.
  sandbox.steps_left.value = MAX_STEPS;
  return new Uint8Array(sandbox.memory.buffer, sandbox.buffer_start(), sandbox.buffer_length());
}

/**
 * Says which limit a trap stands for.
 * @param {unknown} trap
 * @param {Sandbox} sandbox
 */
function causeOf(trap, sandbox) {
  if (sandbox.steps_left.value === 0) return "out of fuel: the template does too much work";
  // The engine's stack ends in a RangeError, and Rust's at the edge of its memory.
  if (trap instanceof RangeError || String(trap).includes("out of bounds")) {
    return "too deep: the template, or a value in it, is nested too far";
  }
  const panic = decoder.decode(bufferOf(sandbox));
  return panic ? `the template failed: ${panic}` : "out of memory: a template may use 32 MiB";
}
