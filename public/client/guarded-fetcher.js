/** Sends requests to guarded routes: renews the session in time, and waits its turn on a 429. */

import { unlessAborted } from "../shared/aborts.js";
import { REPEAT_PAUSES_MS } from "../shared/backoff.js";

/** @import { Session } from "./session.js" */
/** @import { Standing } from "./standing.js" */

/**
 * @typedef {object} GuardedFetcherOptions
 * @property {string} event
 * @property {Session} session
 * @property {() => string | undefined} token Returns undefined in cookie mode.
 * @property {() => Promise<Standing>} renew
 * @property {() => Promise<Standing | null>} wait Joins the queue and follows it to the end.
 */

export class GuardedFetcher {
  #options;
  #renew;
  #getIn;

  /** @param {GuardedFetcherOptions} options */
  constructor(options) {
    this.#options = options;
    this.#renew = shared(() => this.#tryRenewing());
    this.#getIn = shared(async () => {
      // Try renewing first, as a session can outlive its token.
      if (options.session.mayBeLive && (await this.#renew())) return true;
      return mayEnter(await options.wait());
    });
  }

  /** @param {Request} request */
  async fetch(request) {
    const { signal } = request;
    if (this.#options.session.isDueForRenewal) await unlessAborted(signal, this.#renew());
    let sent = await this.#send(request);
    for (const pauseMs of REPEAT_PAUSES_MS) {
      if (!(await this.#needsAdmission(sent))) break;
      await unlessAborted(signal, new Promise((resolve) => setTimeout(resolve, pauseMs)));
      if (!(await unlessAborted(signal, this.#getIn()))) break;
      // An event that is off gives no token, so an origin that wants one would only refuse again.
      if (isRefusedByOrigin(sent.response) && !this.#options.session.hasLiveToken) break;
      sent = await this.#send(request);
    }
    return sent.response;
  }

  async #tryRenewing() {
    // Ignore failures: the next request tries again, and a join finds a session that is still live.
    return mayEnter(await this.#options.renew().catch(() => null));
  }

  /**
   * Sends a copy, as a body can be read only once.
   * @param {Request} request
   */
  async #send(request) {
    const hadLiveToken = this.#options.session.hasLiveToken;
    const copy = request.clone();
    const token = this.#options.token();
    if (token) copy.headers.set("Anteroom-Token", token);
    // The gate would otherwise join for a page of its own site, without this client's invite and unknown to it.
    const isOwnSite = new URL(request.url).origin === globalThis.location?.origin;
    if (isOwnSite && !hadLiveToken) copy.headers.set("Anteroom-Joins", "itself");
    // Pass the signal again: a clone's own link to it may be garbage-collected before it aborts.
    const response = await fetch(copy, {
      signal: request.signal,
      referrerPolicy: request.referrerPolicy,
    });
    return { response, hadLiveToken };
  }

  /**
   * Says whether a request was refused for want of a session. An origin that checks tokens by itself
   * answers 401 or 403, as it may for other reasons too.
   * @param {{ response: Response, hadLiveToken: boolean }} sent
   */
  async #needsAdmission({ response, hadLiveToken }) {
    if (!isRefusedByOrigin(response)) return this.#asksForAdmission(response);
    if (!hadLiveToken) return true;
    await this.#renew();
    return !this.#options.session.mayBeLive;
  }

  /**
   * Says whether this is the gate's 429 for this event, and not the origin's or another event's.
   * @param {Response} response
   */
  async #asksForAdmission(response) {
    if (response.status !== 429) return false;
    const copy = response.clone();
    const problem = await copy.json().catch(() => null);
    if (problem?.code !== "admission_required") return false;
    return [problem.event, ...(problem.events ?? [])].includes(this.#options.event);
  }
}

/** @param {Response} response */
function isRefusedByOrigin({ status }) {
  return status === 401 || status === 403;
}

/** @param {Standing | null} standing */
function mayEnter(standing) {
  return standing?.status === "ADMITTED" || standing?.off === true || standing?.finished === true;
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
