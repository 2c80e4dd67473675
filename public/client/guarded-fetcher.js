/** Sends requests to guarded routes: renews the session in time, and waits its turn on a 429. */

/** @import { Standing } from "./standing.js" */

/**
 * @typedef {object} FetcherOptions
 * @property {string} event
 * @property {() => string | undefined} token Nothing in cookie mode.
 * @property {() => Promise<Standing>} renew
 * @property {() => Promise<Standing | null>} wait Joins the queue and follows it to the end.
 */

/**
 * The pause before each repeat of a request. The gate can take 3 s to hear of a change; if it
 * refuses for longer, the token is not reaching it, and the caller should see that.
 */
const PAUSES_MS = [0, 1_000, 2_000];

export class Fetcher {
  #options;
  #renew;
  #getIn;
  /** On the wall clock, which unlike `performance.now()` runs on while a phone sleeps. */
  #renewAt = Infinity;

  /** @param {FetcherOptions} options */
  constructor(options) {
    this.#options = options;
    this.#renew = shared(() => this.#tryRenewing());
    this.#getIn = shared(async () => {
      // A token can lapse while its session lives. If it is in a cookie, the gate renews it.
      if (options.token() && (await this.#renew())) return true;
      return letsIn(await options.wait());
    });
  }

  /**
   * Plans to renew halfway through a token's life. That is the gap between two of the server's
   * times, so it does not matter if the visitor's clock is wrong.
   * @param {Standing} standing
   */
  note({ expiresAt, serverTime }) {
    if (expiresAt)
      this.#renewAt = Date.now() + (Date.parse(expiresAt) - Date.parse(serverTime)) / 2;
  }

  /** @param {Request} request */
  async fetch(request) {
    const { signal } = request;
    if (Date.now() >= this.#renewAt) await unlessAborted(signal, this.#renew());
    let response = await this.#send(request);
    for (const pauseMs of PAUSES_MS) {
      if (!(await this.#asksForAdmission(response))) break;
      await unlessAborted(signal, new Promise((resolve) => setTimeout(resolve, pauseMs)));
      if (!(await unlessAborted(signal, this.#getIn()))) break;
      response = await this.#send(request);
    }
    return response;
  }

  async #tryRenewing() {
    this.#renewAt = Infinity;
    // Whatever the failure, a join finds the session if it lives, and retries through an outage.
    return letsIn(await this.#options.renew().catch(() => null));
  }

  /**
   * Sends a copy, as a body can be read only once.
   * @param {Request} request
   */
  #send(request) {
    const copy = request.clone();
    const token = this.#options.token();
    if (token) copy.headers.set("Anteroom-Token", token);
    // A clone follows the signal only weakly, and may be collected before it aborts.
    return fetch(copy, { signal: request.signal, referrerPolicy: request.referrerPolicy });
  }

  /**
   * The origin may send 429s of its own, and another event's is not this client's to answer.
   * @param {Response} response
   */
  async #asksForAdmission(response) {
    if (response.status !== 429) return false;
    const copy = response.clone();
    const problem = await copy.json().catch(() => null);
    return problem?.code === "admission_required" && problem.event === this.#options.event;
  }
}

/** @param {Standing | null} standing */
function letsIn(standing) {
  return standing?.status === "ADMITTED" || standing?.off === true;
}

/**
 * Lets callers who come while a task is running share its outcome.
 * @template T
 * @param {() => Promise<T>} task
 */
function shared(task) {
  /** @type {Promise<T> | undefined} */
  let running;
  return () => (running ??= task().finally(() => (running = undefined)));
}

/**
 * @template T
 * @param {AbortSignal} signal
 * @param {Promise<T>} promise
 * @returns {Promise<T>}
 */
function unlessAborted(signal, promise) {
  return new Promise((resolve, reject) => {
    promise.then(resolve, reject);
    signal.throwIfAborted();
    signal.addEventListener("abort", () => reject(signal.reason));
  });
}
