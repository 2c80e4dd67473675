// Passes the origin's response on to the client. This is JavaScript so that no Rust future has to live while
// the origin works. `streaming.rs` declares `passOn`.

import Entrypoint from "#wasm";
import { guarded } from "../recovery.js";
import { answerWithoutWasm } from "./stand-in.js";

const { keepPrivate, measure, finish } = Entrypoint.prototype;

/** An answer that comes whatever befalls the Wasm, and so need not be watched for a restart. */
export class PassedOn {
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
 * Gives the response straight to the client, unless the gate has more to do about it.
 * @param {Promise<Response>} pending
 * @param {boolean} isPrivate
 * @param {string | undefined} event The one that let the request through.
 * @param {number} id With the next two, a `Forwarding`.
 * @param {number | undefined} visitor
 * @param {number} sentAt
 * @param {Request} incoming
 * @param {Env} env
 * @param {import("./context.js").Context} context
 */
export function passOn(pending, isPrivate, event, id, visitor, sentAt, incoming, env, context) {
  const standIn = () => answerWithoutWasm(incoming, env, context);
  /** @param {Response} [fromOrigin] */
  function answer(fromOrigin) {
    const response = fromOrigin && isPrivate ? keepPrivate(fromOrigin) : fromOrigin;
    const mustReport = event !== undefined && measure(event, id, visitor, sentAt, response?.status);
    if (response && !mustReport && isPlain(response)) return response;
    return finish(response, event, incoming, env, context);
  }
  /** @param {Response} [fromOrigin] */
  const answerSafely = (fromOrigin) => guarded(() => answer(fromOrigin), standIn);
  return new PassedOn(pending.then(answerSafely, () => answerSafely()));
}

/** @param {Response} response */
function isPlain({ status, headers }) {
  return (
    status < 520 &&
    !headers.has("anteroom-release") &&
    !headers.has("location") &&
    !/domain\s*=/i.test(headers.get("set-cookie") ?? "")
  );
}
