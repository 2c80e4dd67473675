// What the Wasm is given in place of the runtime's context, with room for what has to outlive a trap.
//
// Nothing is kept on the runtime's own objects, or under them in a WeakMap. V8 would then hold each request,
// with its headers and its response, until a full collection.

import { callForward } from "./forward.js";

export class Context {
  /**
   * Set once the request has been forwarded. `resume.js` answers with it if the Wasm restarts.
   * @type {Promise<Response> | undefined}
   */
  originResponse;

  #runtime;
  #env;
  #forward;

  /**
   * @param {ExecutionContext} runtime
   * @param {Env} env
   * @param {import("./worker.js").Forward<Env>} [forward] A team's own code, which stands in for the origin.
   */
  constructor(runtime, env, forward) {
    this.#runtime = runtime;
    this.#env = env;
    this.#forward = forward;
  }

  /** @param {Promise<unknown>} work */
  waitUntil(work) {
    this.#runtime.waitUntil(work);
  }

  /**
   * Sends a request on to the origin.
   * @param {Request} outgoing
   */
  forward(outgoing) {
    this.originResponse = this.#forward
      ? callForward(this.#forward, outgoing, this.#env, this.#runtime)
      : fetch(outgoing);
    return this.originResponse;
  }
}
