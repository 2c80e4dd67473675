/** Takes and follows one visitor's place in one event, from any page. See docs/client.md. */

import { AnteroomError } from "../shared/error.js";
import { GuardedFetcher } from "./guarded-fetcher.js";
import { ConnectionManager, TRANSPORTS_TO_TRY } from "./connection-manager.js";
import { Poller } from "./poller.js";
import { CredentialStore } from "./credential-store.js";

export { AnteroomError } from "../shared/error.js";

/** @import { Standing } from "./standing.js" */

/**
 * What an event may ask of a visitor before it gives them a place.
 * @typedef {object} Application
 * @property {string} [invite] A JWT from the shop.
 * @property {string} [turnstile] A token from the Turnstile widget.
 */

/**
 * @typedef {object} FollowOptions
 * @property {Standing} [from] A standing just received. It says when the first poll is due.
 * @property {Application} [join] In place of `from`: starts by joining, and retries if that fails.
 * @property {(standing: Standing) => void} [onStanding] Called with `from` and each newer standing.
 * @property {(retry: { delayMs: number }) => void} [onRetry] Called when a poll or a connection fails.
 */

/** Without a limit, a request on a dead connection can hang for longer than a visitor's turn. */
const REQUEST_TIMEOUT_MS = 10_000;

const HEADERS = { ticket: "Anteroom-Ticket", token: "Anteroom-Token" };

/** Joins, follows and leaves one event for one visitor. */
export class AnteroomClient {
  #url;
  /** Set only in header mode. In cookie mode the browser hides the credentials from scripts. */
  #credentials;
  #connections;
  #fetcher;
  /** @type {Poller | undefined} */
  #poller;
  /** @type {Application | undefined} */
  #application;

  /**
   * @param {object} options
   * @param {string} options.event The event's id.
   * @param {string} [options.origin] Where Anteroom runs; by default, where this module came from.
   * @param {"cookie" | "header"} [options.mode] How the ticket and the token travel.
   * @param {"auto" | "socket" | "stream" | "longPoll" | "poll"} [options.transport] For `follow`.
   * @param {() => Promise<Standing | null>} [options.wait] How `fetch` queues; by default, with no UI.
   */
  constructor({ event, origin = import.meta.url, mode = "cookie", transport = "auto", wait }) {
    if (!event) throw new TypeError("event is required");
    if (mode !== "cookie" && mode !== "header") {
      throw new TypeError('mode must be "cookie" or "header"');
    }
    if (!Object.hasOwn(TRANSPORTS_TO_TRY, transport)) {
      throw new TypeError(`transport must be one of ${Object.keys(TRANSPORTS_TO_TRY).join(", ")}`);
    }
    this.#url = new URL(`/_anteroom/v1/events/${encodeURIComponent(event)}`, origin).href;
    this.#credentials = mode === "header" ? new CredentialStore(this.#url) : undefined;
    this.#connections = new ConnectionManager(transport, () => ({
      url: this.#url,
      ticket: this.#credentials?.get("ticket"),
      get: (route, signal) => this.#send("GET", route, "ticket", signal),
    }));
    this.#fetcher = new GuardedFetcher({
      event,
      token: () => this.token,
      renew: () => this.renew(),
      wait: wait ?? (() => this.follow({ join: { invite: this.#application?.invite } })),
    });
  }

  /** In header mode, the latest token, to send to guarded routes as `Anteroom-Token`. */
  get token() {
    return this.#credentials?.get("token");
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
  follow({ from, join, onStanding, onRetry } = {}) {
    this.stop();
    this.#application = join ?? this.#application;
    let mustJoin = join !== undefined;
    this.#poller = new Poller({
      channelName: this.#credentials ? this.#credentials.channelName : `cookies ${this.#url}`,
      fetchStanding: () => (mustJoin ? this.join(this.#application) : this.status()),
      connections: this.#connections,
      onStanding: (standing) => {
        mustJoin = standing.status === "SCHEDULED";
        // Store it here too: another tab's message can arrive before its write to storage does.
        this.#remember(standing);
        onStanding?.(standing);
      },
      onRetry: (retry) => onRetry?.(retry),
    });
    return this.#poller.run(from);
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
    const credentials = this.#credentials ? undefined : "include";
    return this.#fetcher.fetch(new Request(input, { credentials, ...init }));
  }

  /**
   * Asks the event's webhook for reminders of this visitor's turn.
   * @param {string} contact Replaces any earlier one. Empty withdraws it.
   */
  async notify(contact) {
    await this.#ask("POST", "notify", "ticket", { contact });
  }

  /** Stops following. The place is kept. */
  stop() {
    this.#poller?.stop();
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
    this.#credentials?.clear();
  }

  /** @param {Standing} standing */
  #remember(standing) {
    this.#credentials?.save(standing);
    this.#fetcher.planRenewal(standing);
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
    this.#remember(standing);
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
      if (!response.ok) throw new AnteroomError(response, body);
      return body;
    } finally {
      clearTimeout(timeout);
    }
  }

  /**
   * @param {string} method
   * @param {string} route
   * @param {keyof typeof HEADERS} credential
   * @param {AbortSignal} signal
   * @param {object} [json]
   */
  #send(method, route, credential, signal, json) {
    const value = this.#credentials?.get(credential);
    return fetch(`${this.#url}/${route}`, {
      method,
      headers: {
        ...(value && { [HEADERS[credential]]: value }),
        ...(json && { "Content-Type": "application/json" }),
      },
      body: json && JSON.stringify(json),
      credentials: this.#credentials ? "omit" : "include",
      signal,
    });
  }
}
