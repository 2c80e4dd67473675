/** Follows a live board from any page. See docs/board-page.md. */

import { retryDelayMs } from "../shared/backoff.js";
import { AnteroomError } from "../shared/error.js";
import { listen } from "./socket.js";

export { AnteroomError };

/** @import { Board } from "./types.js" */

/** @typedef {"live" | "polling" | "reconnecting"} Connection */

/**
 * @typedef {object} FollowOptions
 * @property {string} board The board's id.
 * @property {(board: Board) => void} onBoard Gets the whole board, each time it is heard of.
 * @property {(connection: Connection) => void} [onConnection] Called when it changes.
 * @property {string} [invite] A JWT from the shop, which says who `me` is.
 * @property {string} [origin] Where Anteroom runs; by default, where this module came from.
 * @property {AbortSignal} [signal] Stops following.
 */

/** Each poll is a request to the Worker, so a viewer without a socket sees changes this late. */
const POLL_MS = 5_000;
/** A request on a dead connection can hang for minutes. */
const REQUEST_TIMEOUT_MS = 10_000;
/** Refusals that trying again will not mend. Any other may be an outage's, or a proxy's. */
const FINAL_CODES = ["unknown_board", "invalid_invite", "expired_invite"];

/**
 * Follows a board through any outage, whenever the document is visible.
 * Rejects with an `AnteroomError` if the board is unknown or deleted, or the invite is refused.
 * @param {FollowOptions} options
 * @returns {Promise<Board | null>} The board once it has ended, or null if `signal` came first.
 */
export async function followBoard(options) {
  const { signal = new AbortController().signal } = options;
  const viewer = new Viewer(options);
  while (!signal.aborted) {
    // One stretch of being either visible or hidden.
    const spell = new AbortController();
    const end = () => spell.abort();
    signal.addEventListener("abort", end, { signal: spell.signal });
    document.addEventListener("visibilitychange", end, { signal: spell.signal });
    if (document.hidden) await new Promise((resolve) => (spell.signal.onabort = resolve));
    else await viewer.watch(spell).finally(end);
    if (viewer.final) return viewer.final;
  }
  return null;
}

/** Chooses between the socket and polling, and when to try each again. */
class Viewer {
  /** @type {Board | undefined} */
  final;
  #options;
  #url;
  #headers;
  /** @type {Connection | undefined} */
  #connection;

  /** @param {FollowOptions} options */
  constructor(options) {
    const { board, invite, origin = import.meta.url } = options;
    if (!board) throw new TypeError("board is required");
    this.#options = options;
    this.#url = new URL(`/_anteroom/v1/boards/${encodeURIComponent(board)}`, origin).href;
    this.#headers = new Headers(invite ? { "Anteroom-Invite": invite } : {});
  }

  /** @param {AbortController} spell Ends the watch. The end of the board aborts it too. */
  async watch(spell) {
    const { signal } = spell;
    const url = `${this.#url.replace(/^http/, "ws")}/socket`;
    const showLive = (/** @type {Board} */ board) => this.#show(board, "live", spell);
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
      await (worked ? sleep(delayMs, signal) : this.#pollFor(delayMs, spell));
    }
  }

  /**
   * Stands in for a socket that would not open. A browser does not say why that was; a poll does.
   * @param {number} durationMs
   * @param {AbortController} spell
   */
  async #pollFor(durationMs, spell) {
    const { signal } = spell;
    const until = performance.now() + durationMs;
    while (!signal.aborted) {
      const board = await this.#poll(signal);
      if (signal.aborted) return;
      if (board) this.#show(board, "polling", spell);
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
   * @param {AbortController} spell
   */
  #show(board, connection, spell) {
    if (board.ended) {
      this.final = board;
      spell.abort();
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
