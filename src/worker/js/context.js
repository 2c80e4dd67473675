// What the Wasm is given in place of the runtime's context, with room for what has to outlive a trap.
//
// Nothing is kept on the runtime's own objects, or under them in a WeakMap. V8 would then hold each request,
// with its headers and its response, until a full collection.

export class Context {
  /**
   * Set once the request has been forwarded. `resume.js` answers with it if the Wasm restarts.
   * @type {Promise<Response> | undefined}
   */
  originResponse;

  #runtime;

  /** @param {ExecutionContext} runtime */
  constructor(runtime) {
    this.#runtime = runtime;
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
    return (this.originResponse = fetch(outgoing));
  }
}
