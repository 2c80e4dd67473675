// Calls a team's own `forward` in place of the fetch to the origin, and makes it behave as that fetch does.

/** @import { Forward } from "./worker.js" */

/** An isolate logs each kind of failure this often at most, as `log.rs` does. */
const LOG_EVERY_MS = 10_000;

const settled = Promise.resolve();

/** The lines that have been logged since `loggedSince`. */
const logged = new Set();
let loggedSince = 0;

/**
 * Resolves with a response that can be sent. Otherwise it logs why there is none and rejects, which the gate takes for
 * an origin that cannot be reached.
 * @param {Forward<Env>} forward
 * @param {Parameters<Forward<Env>>} args
 * @returns {Promise<Response>}
 */
export function callForward(forward, ...args) {
  // The Wasm is on the stack now, and an exception that went through it would end it. So the call waits until it has left.
  return settled
    .then(() => forward(...args))
    .then(
      (answer) => {
        const fault = faultOf(answer);
        return fault ? fail(`forward ${fault}`) : answer;
      },
      (error) =>
        error instanceof Error
          ? fail(`forward threw ${error.name}`, framesOf(error))
          : fail(`forward threw ${kindOf(error)}`),
    );
}

/**
 * Says why an answer cannot be sent, if it cannot.
 * @param {unknown} answer
 */
function faultOf(answer) {
  if (!(answer instanceof Response)) return `returned ${kindOf(answer)}, and not a Response`;
  if (answer.status === 0) return "returned Response.error()";
  if (answer.bodyUsed || answer.body?.locked) return "returned a Response whose body has been read";
}

/** @param {unknown} value */
function kindOf(value) {
  return value == null ? String(value) : `a value of type ${typeof value}`;
}

/**
 * Returns where an error was thrown, without its message, which might quote the request.
 * @param {Error} error
 */
function framesOf({ stack, message }) {
  const lines = String(stack).replace(message, "").split("\n");
  return lines.filter((line) => line.startsWith("    at ")).map((line) => line.trim());
}

/**
 * @param {string} detail
 * @param {string[]} [stack]
 * @returns {never}
 */
function fail(detail, stack) {
  if (Date.now() - loggedSince >= LOG_EVERY_MS) {
    logged.clear();
    loggedSince = Date.now();
  }
  const line = JSON.stringify({
    level: "error",
    message: "failed",
    during: "forwarding",
    detail,
    stack,
  });
  if (!logged.has(line)) console.log(line);
  logged.add(line);
  throw new Error(detail);
}
