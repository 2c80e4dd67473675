/** Follows a live board from any page. See docs/reference/boards.md. */

import { retryDelayMs } from "../shared/backoff.js";
import { AnteroomError } from "../shared/error.js";
import { defaultOrigin } from "../shared/origin.js";
import { listen } from "./socket.js";

export { AnteroomError };

/** @import { Board } from "./types.js" */

/** @typedef {"live" | "polling" | "reconnecting"} Connection */

/**
 * @typedef {object} FollowOptions
 * @property {string} board The board's id.
 * @property {(board: Board) => void} onBoard Gets the whole board after each update or poll.
 * @property {(connection: Connection) => void} [onConnection] Called when it changes.
 * @property {string} [invite] A JWT from the shop, which says who `me` is.
 * @property {string} [origin] Where Anteroom runs; by default, the site that served this module,
 *   or the page's if it is bundled.
 * @property {AbortSignal} [signal] Stops following.
 */

/** How often to poll without a socket. Each poll costs a request to the Worker. */
const POLL_MS = 5_000;
/** Without a limit, a request on a dead connection can hang for minutes. */
const REQUEST_TIMEOUT_MS = 10_000;
/** Refusals that are not retried. Any other may come from an outage or a proxy. */
const FINAL_CODES = ["unknown_board", "invalid_invite", "expired_invite"];

/**
 * Follows a board through any outage, whenever the document is visible.
 * Rejects with an `AnteroomError` if the board is unknown or deleted, or the invite is refused.
 * @param {FollowOptions} options
 * @returns {Promise<Board | null>} The board once it has ended, or null if `signal` came first.
 */
export async function followBoard(options) {
  const { signal = new AbortController().signal } = options;
  const follower = new BoardFollower(options);
  while (!signal.aborted) {
    // A period lasts until the document is next hidden or shown.
    const period = new AbortController();
    const end = () => period.abort();
    signal.addEventListener("abort", end, { signal: period.signal });
    document.addEventListener("visibilitychange", end, { signal: period.signal });
    if (document.hidden) await new Promise((resolve) => (period.signal.onabort = resolve));
    else await follower.watch(period).finally(end);
    if (follower.final) return follower.final;
  }
  return null;
}

/** Chooses between the socket and polling, and when to try each again. */
class BoardFollower {
  /** @type {Board | undefined} */
  final;
  #options;
  #url;
  #headers;
  /** @type {Connection | undefined} */
  #connection;

  /** @param {FollowOptions} options */
  constructor(options) {
    const { board, invite, origin = defaultOrigin() } = options;
    if (!board) throw new TypeError("board is required");
    this.#options = options;
    this.#url = new URL(`/_anteroom/v1/boards/${encodeURIComponent(board)}`, origin).href;
    this.#headers = new Headers(invite ? { "Anteroom-Invite": invite } : {});
  }

  /** @param {AbortController} period Ends the watch. The end of the board aborts it too. */
  async watch(period) {
    const { signal } = period;
    const url = `${this.#url.replace(/^http/, "ws")}/socket`;
    const showLive = (/** @type {Board} */ board) => this.#show(board, "live", period);
    let query = "";
    let failingSince = performance.now();
    while (!signal.aborted) {
      const worked = await listen(url + query, this.#options.invite, showLive, signal);
      if (signal.aborted) return;
      if (worked) {
        query = "?resync=1";
        failingSince = performance.now();
        this.#report("reconnecting");
      }
      const delayMs = retryDelayMs(performance.now() - failingSince);
      await (worked ? sleep(delayMs, signal) : this.#pollFor(delayMs, period));
    }
  }

  /**
   * Polls in place of a socket that would not open. Unlike a socket, a poll shows why it failed.
   * @param {number} durationMs
   * @param {AbortController} period
   */
  async #pollFor(durationMs, period) {
    const { signal } = period;
    const until = performance.now() + durationMs;
    while (!signal.aborted) {
      const board = await this.#poll(signal);
      if (signal.aborted) return;
      if (board) this.#show(board, "polling", period);
      else this.#report("reconnecting");
      const leftMs = until - performance.now();
      if (!board || leftMs <= POLL_MS) return sleep(leftMs, signal);
      await sleep(POLL_MS, signal);
    }
  }

  /**
   * @param {AbortSignal} hangUp
   * @returns {Promise<Board | undefined>} Nothing if it is worth trying again.
   */
  async #poll(hangUp) {
    const request = new AbortController();
    sleep(REQUEST_TIMEOUT_MS, hangUp).then(() => request.abort());
    const init = { headers: this.#headers, signal: request.signal };
    const response = await fetch(this.#url, init).catch(() => null);
    const body = await response?.json().catch(() => null);
    if (response && FINAL_CODES.includes(body?.code)) throw new AnteroomError(response, body);
    return Array.isArray(body?.top) ? body : undefined;
  }

  /**
   * @param {Board} board
   * @param {Connection} connection
   * @param {AbortController} period
   */
  #show(board, connection, period) {
    if (board.ended) {
      this.final = board;
      period.abort();
    } else {
      this.#report(connection);
    }
    this.#options.onBoard(board);
  }

  /** @param {Connection} connection */
  #report(connection) {
    if (connection !== this.#connection) this.#options.onConnection?.(connection);
    this.#connection = connection;
  }
}

/**
 * @param {number} ms
 * @param {AbortSignal} signal Cuts it short.
 */
function sleep(ms, signal) {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", wake);
      resolve(undefined);
    };
    const timer = setTimeout(wake, signal.aborted ? 0 : ms);
    signal.addEventListener("abort", wake);
  });
}
