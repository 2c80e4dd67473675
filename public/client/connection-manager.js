/** Decides whether to hold a connection and by which transport, and notices when one fails. */

import { longPoll, socket, stream } from "./transports.js";

/** @import { Standing } from "./standing.js" */
/** @import { Line, Transport } from "./transports.js" */

/** What each value of the `transport` option tries, best first. Below the last lies polling. */
export const LADDERS = {
  auto: [socket, stream, longPoll],
  socket: [socket],
  stream: [stream],
  longPoll: [longPoll],
  poll: [],
};

/**
 * Why a hold ended: a plain poll is due, the connection broke, or the caller hung up.
 * @typedef {"poll" | "dropped" | "hungUp"} Ending
 */

/** `auto` holds a connection within either of these of the door. */
const NEAR_POSITION = 100;
const NEAR_ETA_MS = 30_000;

/** Longer than two heartbeats, and than a long poll. */
const SILENCE_MS = 25_000;
/** How late a poll may be without costing its turn, and so how much longer to wait for an opening. */
const LATE_MS = 2_000;
/** A full relay empties and a phone changes network, so a failed transport gets another try. */
const SHUN_MS = 60_000;

/** One visitor's held connections, one at a time. */
export class Holder {
  #choice;
  #line;
  /** @type {Map<Transport, number>} */
  #shunnedUntil = new Map();

  /**
   * @param {keyof typeof LADDERS} choice
   * @param {() => Line} line Asked afresh for each connection, as the ticket can change.
   */
  constructor(choice, line) {
    this.#choice = choice;
    this.#line = line;
  }

  /**
   * The transport by which to wait on from this standing, or nothing if it is better to poll.
   * @param {Standing} standing
   * @returns {Transport | undefined}
   */
  choose(standing) {
    const waiting = ["PREQUEUE", "QUEUED"].includes(standing.status) && standing.nextPollMs !== 0;
    if (!waiting || (this.#choice === "auto" && !isNear(standing))) return undefined;
    const now = performance.now();
    return LADDERS[this.#choice].find((each) => now >= (this.#shunnedUntil.get(each) ?? 0));
  }

  /**
   * Holds one connection until it ends. `ADMITTED` ends it and is not passed on: a pushed token
   * lapses unless a plain poll confirms it, and only that poll can set its cookie.
   * @param {Transport} transport
   * @param {Standing} from Just received, which shows that the server can be reached.
   * @param {(standing: Standing) => void} onStanding
   * @param {AbortSignal} hangUp
   * @returns {Promise<Ending>}
   */
  hold(transport, from, onStanding, hangUp) {
    return new Promise((resolve) => {
      const ended = new AbortController();
      const { signal } = ended;
      const openingMs = Math.min(SILENCE_MS, (from.nextPollMs ?? 0) + LATE_MS);
      const openBy = performance.now() + openingMs;
      let heard = false;

      /** @type {(ending: Ending, options?: { shun: boolean }) => void} */
      const end = (ending, options) => {
        if (signal.aborted) return;
        if (options?.shun) this.#shunnedUntil.set(transport, performance.now() + SHUN_MS);
        clearTimeout(watchdog);
        ended.abort();
        resolve(ending);
      };
      const onSilence = () => end("poll", { shun: true });
      // A long poll says nothing on opening.
      let watchdog = setTimeout(onSilence, transport === longPoll ? SILENCE_MS : openingMs);

      /** @param {Standing} [standing] */
      const hear = (standing) => {
        if (signal.aborted) return;
        heard = true;
        clearTimeout(watchdog);
        watchdog = setTimeout(onSilence, SILENCE_MS + pauseAfter(transport, standing));
        if (standing?.status === "ADMITTED") end("poll");
        else if (standing) onStanding(standing);
      };
      const onClose = () => {
        const refused = !heard && performance.now() < openBy;
        end(refused ? "poll" : "dropped", { shun: !heard });
      };

      hangUp.addEventListener("abort", () => end("hungUp"), { signal });
      transport(this.#line(), { revision: from.revision, hear, signal }).then(onClose, onClose);
    });
  }
}

/** @param {Standing} standing */
function isNear({ position, etaMs }) {
  return (position ?? Infinity) <= NEAR_POSITION || (etaMs ?? Infinity) <= NEAR_ETA_MS;
}

/**
 * How long the transport itself waits before it listens again.
 * @param {Transport} transport
 * @param {Standing} [standing]
 */
function pauseAfter(transport, standing) {
  return transport === longPoll ? (standing?.nextPollMs ?? 0) : 0;
}
