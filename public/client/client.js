/**
 * Takes and follows one visitor's place in one event, from any page.
 * See docs/reference/client.md.
 */

import { AnteroomError } from "../shared/error.js";
import { defaultOrigin } from "../shared/origin.js";
import { GuardedFetcher } from "./guarded-fetcher.js";
import { ConnectionManager, TRANSPORTS_TO_TRY } from "./connection-manager.js";
import { Poller } from "./poller.js";
import { CredentialStore } from "./credential-store.js";
import { Session } from "./session.js";

export { AnteroomError } from "../shared/error.js";

/** @import { Standing } from "./standing.js" */

/**
 * What an event may ask of a visitor before it gives them a place.
 * @typedef {object} Application
 * @property {string} [invite] A JWT from the shop.
 * @property {string} [code] An access code, as it was typed.
 * @property {string} [turnstile] A token from the Turnstile widget.
 */

/**
 * @typedef {object} FollowOptions
 * @property {Standing} [from] A standing just received. It says when the first poll is due.
 * @property {Application} [join] In place of `from`: starts by joining, and retries if that fails.
 * @property {boolean} [keepAsking] Follows on through a closing or a sweep, which may be undone: a standing
 *   with `checkAgainMs` does not end the wait.
 * @property {(standing: Standing) => void} [onStanding] Called with `from` and each newer standing.
 * @property {(retry: { delayMs: number, code?: string }) => void} [onRetry] Called when a poll or a connection fails.
 */

/** Without a limit, a request on a dead connection can hang for longer than a visitor's turn. */
const REQUEST_TIMEOUT_MS = 10_000;

/** The refusals that show that there is no session. */
const ENDS_SESSION = ["session_ended", "invalid_token", "unknown_event"];

const HEADERS = { ticket: "Anteroom-Ticket", token: "Anteroom-Token" };

/** Joins, follows and leaves one event for one visitor. */
export class AnteroomClient {
  #url;
  #usesCookies;
  /** In cookie mode it holds no ticket or token, as the browser hides those from scripts. */
  #credentials;
  /** @type {CredentialStore | undefined} */
  #claimantStore;
  #session;
  #connections;
  #fetcher;
  /** @type {Poller | undefined} */
  #poller;
  /** @type {Promise<Standing | null> | undefined} */
  #following;
  /** @type {Application | undefined} */
  #application;

  /**
   * @param {object} options
   * @param {string} options.event The event's id.
   * @param {string} [options.origin] Where Anteroom runs; by default, the site that served this
   *   module, or the page's if it is bundled.
   * @param {"cookie" | "header"} [options.mode] How the ticket and the token travel.
   * @param {"auto" | "socket" | "stream" | "longPoll" | "poll"} [options.transport] For `follow`.
   * @param {() => Promise<Standing | null>} [options.wait] How `fetch` queues; by default, with no UI.
   * @param {(standing: Standing | null) => void} [options.onSession] Called with each standing that
   *   brings a token, and with null when the session is found to be over.
   */
  constructor({
    event,
    origin = defaultOrigin(),
    mode = "cookie",
    transport = "auto",
    wait,
    onSession,
  }) {
    if (!event) throw new TypeError("event is required");
    if (mode !== "cookie" && mode !== "header") {
      throw new TypeError('mode must be "cookie" or "header"');
    }
    if (!Object.hasOwn(TRANSPORTS_TO_TRY, transport)) {
      throw new TypeError(`transport must be one of ${Object.keys(TRANSPORTS_TO_TRY).join(", ")}`);
    }
    this.#url = new URL(`/_anteroom/v1/events/${encodeURIComponent(event)}`, origin).href;
    this.#usesCookies = mode === "cookie";
    this.#credentials = new CredentialStore(this.#url, !this.#usesCookies);
    this.#session = new Session(this.#credentials, !this.#usesCookies, onSession);
    this.#connections = new ConnectionManager(transport, () => ({
      url: this.#url,
      ticket: this.#credentials.read().ticket,
      get: (route, signal) => this.#send("GET", route, "ticket", signal),
    }));
    this.#fetcher = new GuardedFetcher({
      event,
      session: this.#session,
      token: () => this.token,
      renew: () => this.renew(),
      // A wait of its own would end one that the page has started.
      wait: () => (wait && !this.#following ? wait() : this.#shareWait()),
    });
  }

  /** In header mode, the token while it is in force, to send to guarded routes as `Anteroom-Token`. */
  get token() {
    return this.#session.hasLiveToken ? this.#credentials.read().token : undefined;
  }

  /**
   * Takes a place at the back, or finds the one that this visitor already has.
   * @param {Application} [application]
   * @returns {Promise<Standing>}
   */
  join(application) {
    this.#application = application;
    return this.#askStanding("POST", "join", "ticket", application);
  }

  /**
   * Asks once where the visitor stands.
   * @returns {Promise<Standing>}
   */
  status() {
    return this.#askStanding("GET", "status", "ticket");
  }

  /**
   * Follows the visitor's place, through any outage, until the wait is over.
   * While it is too early for a ticket, repeats the last `join`.
   * Rejects only if the ticket (401) or that join (403) is refused, or the event is gone (404).
   * @param {FollowOptions} [options]
   * @returns {Promise<Standing | null>} The last standing, or null after `stop`.
   */
  follow({ from, join, keepAsking, onStanding, onRetry } = {}) {
    this.stop();
    this.#application = join ?? this.#application;
    this.#poller = new Poller({
      channelName: this.#usesCookies ? `cookies ${this.#url}` : this.#credentials.channelName,
      fetchStanding: () => this.status(),
      join: () => this.join(this.#application),
      keepAsking,
      connections: this.#connections,
      onStanding: (standing) => {
        // Store it here too: another tab's message can arrive before its write to storage does.
        this.#session.note(standing);
        onStanding?.(standing);
      },
      onRetry: (retry) => onRetry?.(retry),
    });
    const following = this.#poller.run(from ?? (join && "join")).finally(() => {
      if (this.#following === following) this.#following = undefined;
    });
    return (this.#following = following);
  }

  /**
   * Like the browser's `fetch`, for guarded routes. Sends the token and renews it in time. If the
   * gate asks for admission, queues and sends the request again; if the wait ends in any other
   * way, resolves with the gate's 429.
   * @param {RequestInfo | URL} input
   * @param {RequestInit} [init]
   * @returns {Promise<Response>}
   */
  async fetch(input, init) {
    const credentials = this.#usesCookies ? "include" : undefined;
    return this.#fetcher.fetch(new Request(input, { credentials, ...init }));
  }

  /**
   * Asks the event's webhook for reminders of this visitor's turn.
   * @param {string} contact An email address, a phone number or a URI. It replaces any earlier one. Empty withdraws it.
   */
  async notify(contact) {
    await this.#ask("POST", "notify", "ticket", { contact });
  }

  /**
   * Asks where this visitor's reminders go.
   * @returns {Promise<string>} Empty if they get none.
   */
  async contact() {
    const answer = await this.#ask("GET", "notify", "ticket");
    if (typeof answer?.contact !== "string") throw new TypeError("The answer is not a contact");
    return answer.contact;
  }

  /**
   * Makes a link that takes this visitor's place to the browser that uses it. It works once, for five minutes.
   * @param {string} [page] Where that browser goes at its turn: a path, or a URL on an allowed origin.
   * @returns {Promise<{ url: string, expiresAt: string, qr: string | null }>} `qr` is the URL of an image.
   */
  move(page) {
    return this.#ask("POST", "move", "ticket", { return: page });
  }

  /** Stops following. The place is kept. */
  stop() {
    this.#poller?.stop();
    this.#following = undefined;
  }

  /**
   * Extends the session, with a fresh token.
   * @returns {Promise<Standing>}
   */
  renew() {
    return this.#askStanding("POST", "renew", "token");
  }

  /** Ends the session, which frees its slot for the next visitor. */
  async leave() {
    await this.#ask("POST", "leave", "token");
    this.#session.end();
    this.#credentials.clear();
  }

  /**
   * Waits for the `follow` that is under way, or starts one. If another replaces it, as when the visitor
   * signs in, waits for that.
   * @returns {Promise<Standing | null>}
   */
  async #shareWait() {
    const join = { ...this.#application, turnstile: undefined };
    const last = await (this.#following ?? this.follow({ join }));
    return !last && this.#following ? this.#shareWait() : last;
  }

  /**
   * @param {string} method
   * @param {string} route
   * @param {keyof typeof HEADERS} credential
   * @param {object} [json]
   * @returns {Promise<Standing>}
   */
  async #askStanding(method, route, credential, json) {
    const standing = await this.#ask(method, route, credential, json);
    // Check the body, because a captive portal answers 200 to everything.
    if (typeof standing?.status !== "string") throw new TypeError("The answer is not a standing");
    this.#session.note(standing);
    return standing;
  }

  /**
   * @param {string} method
   * @param {string} route
   * @param {keyof typeof HEADERS} credential
   * @param {object} [json] The request's body.
   * @returns {Promise<any>} The answer's JSON, or null if it has none.
   */
  async #ask(method, route, credential, json) {
    const abort = new AbortController();
    const timeout = setTimeout(() => abort.abort(), REQUEST_TIMEOUT_MS);
    try {
      const response = await this.#send(method, route, credential, abort.signal, json);
      const body = await response.json().catch(() => null);
      if (response.ok) return body;
      const error = new AnteroomError(response, body);
      if (ENDS_SESSION.includes(error.code ?? "")) this.#session.end();
      throw error;
    } finally {
      clearTimeout(timeout);
    }
  }

  /** It has a store of its own, since it must outlive a reload in cookie mode too. */
  #claimant() {
    return (this.#claimantStore ??= new CredentialStore(`${this.#url}/claimant`, true)).claimant;
  }

  /**
   * @param {string} method
   * @param {string} route
   * @param {keyof typeof HEADERS} credential
   * @param {AbortSignal} signal
   * @param {object} [json]
   */
  #send(method, route, credential, signal, json) {
    const { token, [credential]: value } = this.#credentials.read();
    return fetch(`${this.#url}/${route}`, {
      method,
      headers: {
        // Under `oneBrowser` a ticket alone gets only a session's first token.
        ...(token && { [HEADERS.token]: token }),
        ...(value && { [HEADERS[credential]]: value }),
        ...(route === "join" && this.#application?.code && { "Idempotency-Key": this.#claimant() }),
        ...(json && { "Content-Type": "application/json" }),
      },
      body: json && JSON.stringify(json),
      credentials: this.#usesCookies ? "include" : "omit",
      signal,
    });
  }
}
