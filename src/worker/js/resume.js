// Waits for the origin, or for a relay that holds a long poll, and then gives the request back to the Wasm. No Rust
// future has to live meanwhile, which costs less and lets the wait outlast a trap. `js.rs` declares these functions.

import Entrypoint from "#edge";
import { guarded } from "./recovery.js";
import { interrupted } from "./stand-in.js";

/** @typedef {[request: Request, env: Env, context: import("./context.js").Context]} Invocation */

const { resumeLongPoll, resumeTrip } = Entrypoint.prototype;

/** An answer that comes whatever befalls the Wasm, and so need not be watched for a restart. */
export class Forwarded {
  /** @param {Promise<Response>} answer */
  constructor(answer) {
    this.answer = answer;
  }

  /** @type {Promise<Response>["then"]} */
  then(onAnswer, onFailure) {
    return this.answer.then(onAnswer, onFailure);
  }
}

/**
 * Gives the origin's response to the gate. If the gate has said what to look for, a response with none of that goes
 * straight to the client.
 * @param {Promise<Response>} pending
 * @param {string | undefined} names The headers to look for, with commas between them.
 * @param {number} leastStatus This status or any higher is looked for too.
 * @param {[...Invocation, ...trip: unknown[]]} rest
 */
export function awaitOrigin(pending, names, leastStatus, ...rest) {
  const [request, env, context] = rest;
  /** @param {Response} response */
  const isPlain = ({ status, headers }) =>
    names && status < leastStatus && !names.split(",").some((name) => headers.has(name));
  /** @param {Response} [response] */
  const resume = (response) =>
    guarded(
      () => resumeTrip(response, ...rest),
      () => afterRestart(request, env, context),
    );
  return new Forwarded(
    pending.then(
      (response) => (isPlain(response) ? response : resume(response)),
      () => resume(),
    ),
  );
}

/**
 * Returns a relay's response. If that is a refusal, a failure or too slow, the edge answers by itself.
 * @param {Promise<Response>} pending
 * @param {number} timeoutMs
 * @param {Invocation} invocation
 * @returns {Promise<Response>}
 */
export function awaitRelay(pending, timeoutMs, ...invocation) {
  const resume = () =>
    guarded(
      () => resumeLongPoll(...invocation),
      () => afterRestart(...invocation),
    );
  // The timer goes with the request, which is cheaper than clearing it.
  const timeout = new Promise((resolve) => setTimeout(resolve, timeoutMs));
  return Promise.race([pending, timeout]).then((reply) => (reply?.ok ? reply : resume()), resume);
}

/**
 * Answers a request that a restart of the Wasm has cut short. If it was forwarded, the origin's response may confirm an
 * order, so the new instance brings that home, as a private one. Nothing is left that says which event let it through,
 * so a session that the origin releases runs out by itself.
 * @param {Invocation} invocation
 */
export async function afterRestart(...invocation) {
  const [request, , context] = invocation;
  const response = await context.originResponse?.catch(() => undefined);
  if (!response) return interrupted(request);
  return guarded(
    () => resumeTrip(response, ...invocation, true, undefined, 0, undefined, 0),
    () => interrupted(request),
  );
}
