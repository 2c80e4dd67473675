/** Decides whether to hold a connection and by which transport, and notices when one fails. */

import { isNear } from "../shared/near.js";
import { longPoll, socket, stream } from "./transports.js";

/** @import { Standing } from "./standing.js" */
/** @import { Endpoint, Transport } from "./transports.js" */

/** What each value of the `transport` option tries, best first. If all fail, the client polls. */
export const TRANSPORTS_TO_TRY = {
  auto: [socket, stream, longPoll],
  socket: [socket],
  stream: [stream],
  longPoll: [longPoll],
  poll: [],
};

/**
 * Why a connection ended: a plain poll is due, the connection broke, or the caller hung up.
 * @typedef {"poll" | "dropped" | "hungUp"} EndReason
 */

/** A connection that is silent for this long is dead. It is over two heartbeats, or a long poll. */
const SILENCE_MS = 25_000;
/** A connection must open this soon after the poll it replaces, or the visitor may be skipped. */
const LATE_MS = 2_000;
/** How long a failed transport is skipped. It may work later, on a new network or relay. */
const SKIP_FAILED_MS = 60_000;

/** Holds one visitor's connections, one at a time. */
export class ConnectionManager {
  #option;
  #getEndpoint;
  /** @type {Map<Transport, number>} */
  #skippedUntil = new Map();

  /**
   * @param {keyof typeof TRANSPORTS_TO_TRY} option
   * @param {() => Endpoint} getEndpoint Called for each connection, as the ticket can change.
   */
  constructor(option, getEndpoint) {
    this.#option = option;
    this.#getEndpoint = getEndpoint;
  }

  /**
   * Picks the transport to use after this standing, or returns undefined if it is better to poll.
   * @param {Standing} standing
   * @returns {Transport | undefined}
   */
  choose(standing) {
    const waiting = ["PREQUEUE", "QUEUED"].includes(standing.status) && standing.nextPollMs !== 0;
    if (!waiting || (this.#option === "auto" && !isNear(standing))) return undefined;
    const now = performance.now();
    return TRANSPORTS_TO_TRY[this.#option].find(
      (each) => now >= (this.#skippedUntil.get(each) ?? 0),
    );
  }

  /**
   * Holds one connection until it ends. `ADMITTED` ends it and is not passed on: a pushed token
   * lapses unless a plain poll confirms it, and only that poll can set its cookie.
   * @param {Transport} transport
   * @param {Standing} from Just received, so a failure now is the transport's and not an outage.
   * @param {(standing: Standing) => void} onStanding
   * @param {AbortSignal} hangUp
   * @returns {Promise<EndReason>}
   */
  hold(transport, from, onStanding, hangUp) {
    return new Promise((resolve) => {
      const ended = new AbortController();
      const { signal } = ended;
      const openingMs = Math.min(SILENCE_MS, (from.nextPollMs ?? 0) + LATE_MS);
      const openBy = performance.now() + openingMs;
      let heard = false;

      /** @type {(reason: EndReason, options?: { skip: boolean }) => void} */
      const end = (reason, options) => {
        if (signal.aborted) return;
        if (options?.skip) this.#skippedUntil.set(transport, performance.now() + SKIP_FAILED_MS);
        clearTimeout(watchdog);
        ended.abort();
        resolve(reason);
      };
      const onSilence = () => end("poll", { skip: true });
      // A long poll gets longer, because it sends nothing when it opens.
      let watchdog = setTimeout(onSilence, transport === longPoll ? SILENCE_MS : openingMs);

      /** @param {Standing} [standing] */
      const onMessage = (standing) => {
        if (signal.aborted) return;
        heard = true;
        clearTimeout(watchdog);
        watchdog = setTimeout(onSilence, SILENCE_MS + pauseAfter(transport, standing));
        if (standing?.status === "ADMITTED") end("poll");
        else if (standing) onStanding(standing);
      };
      const onClose = () => {
        const refused = !heard && performance.now() < openBy;
        end(refused ? "poll" : "dropped", { skip: !heard });
      };

      hangUp.addEventListener("abort", () => end("hungUp"), { signal });
      transport(this.#getEndpoint(), { revision: from.revision, onMessage, signal }).then(
        onClose,
        onClose,
      );
    });
  }
}

/**
 * Returns how long the transport itself waits before it listens again.
 * @param {Transport} transport
 * @param {Standing} [standing]
 */
function pauseAfter(transport, standing) {
  return transport === longPoll ? (standing?.nextPollMs ?? 0) : 0;
}
