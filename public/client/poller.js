/**
 * Decides when to poll: when told to, after a failure, on waking, and in only one of several tabs.
 *
 * The tab that polled last polls next, and tells the others what it heard. They stand by, and one
 * steps in when the poll is overdue. No tab holds the job for good, so one that is closed, frozen
 * or throttled in the background holds up nobody.
 *
 * After a good answer, that tab may hold a connection in place of its next polls. However the
 * connection ends, a plain poll follows.
 *
 * A tab gets its first standing by itself, since only it knows what it has to join with. If that
 * standing is of another ticket than the other tabs are following, they change over to it.
 */

import { retryDelayMs } from "../shared/backoff.js";
import { standbyMs, unlessLocked } from "./tabs.js";

/** @import { Standing } from "./standing.js" */
/** @import { AnteroomError } from "../shared/error.js" */
/** @import { ConnectionManager } from "./connection-manager.js" */

/**
 * What came of a poll or a connection, in this tab or another.
 * @typedef {{ standing: Standing, isFirst?: boolean }} Answer
 * @typedef {{ failingForMs: number, delayMs: number, code?: string }} Failure
 * @typedef {{ holding: true, pushed?: Standing }} Holding
 * @typedef {Answer | Failure | Holding} Outcome
 */

/**
 * @typedef {object} PollerOptions
 * @property {string | undefined} channelName Tabs that give the same name share their polls.
 * @property {() => Promise<Standing>} fetchStanding
 * @property {() => Promise<Standing>} [join] Takes the place of `fetchStanding` while there is no ticket.
 * @property {boolean} [keepAsking] Goes on past a standing that has `checkAgainMs`.
 * @property {ConnectionManager} [connections] Without it, the poller only polls.
 * @property {(standing: Standing) => void} onStanding
 * @property {(retry: { delayMs: number, code?: string }) => void} onRetry
 */

const FINAL_STATUSES = ["ADMITTED", "EXPIRED", "CLOSED"];

/** The delay for a standing with an unknown status and no `nextPollMs`. */
const DEFAULT_POLL_MS = 5_000;

/** How often a tab tells the others that it holds a connection. With the standby, under 2 s. */
const HOLDING_MS = 1_000;
/** After this many refusals, poll without the lock: the tab that holds it may be suspended. */
const MAX_LOCK_REFUSALS = 3;

/** The least time between polls on waking, so that switching tabs cannot hammer the server. */
const MIN_WAKE_GAP_MS = 1_000;
/** The same after a connection ends, in case polls and connections keep leading to each other. */
const MIN_HOLD_GAP_MS = 250;

/** One run of polls, from a first standing to a final one. */
export class Poller {
  #options;
  #stopped = new AbortController();
  /** @type {BroadcastChannel | undefined} */
  #channel;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  /** @type {(standing: Standing | null) => void} */
  #resolve = () => {};
  /** @type {(error: unknown) => void} */
  #reject = () => {};
  #busy = false;
  /** Ends the connection that this tab holds, if any. */
  #hangUp = () => {};
  /**
   * The newest standing. Without one, this tab has to ask for itself.
   * @type {Standing | undefined}
   */
  #latest;
  #mustJoin = false;
  #polledAt = -Infinity;
  #lockRefusals = 0;
  /** @type {number | undefined} */
  #failingSince;

  /** @param {PollerOptions} options */
  constructor(options) {
    this.#options = options;
  }

  /**
   * @param {Standing | "join"} [from] Without it, the run starts with a poll.
   * @returns {Promise<Standing | null>} The final standing, or null if stopped before it.
   */
  run(from) {
    return new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
      this.#listen();
      this.#mustJoin = from === "join";
      if (from && from !== "join") this.#share({ standing: from });
      else this.#schedule(0);
    });
  }

  stop() {
    this.#stopped.abort();
    this.#hangUp();
    this.#channel?.close();
    clearTimeout(this.#timer);
    this.#resolve(null);
  }

  #listen() {
    const { signal } = this.#stopped;
    const wake = () => {
      // Close the connection: it may have died unnoticed while the tab slept.
      this.#hangUp();
      this.#pollSoon(MIN_WAKE_GAP_MS);
    };
    addEventListener("online", wake, { signal });
    document.addEventListener("resume", wake, { signal });
    document.addEventListener("visibilitychange", () => document.hidden || wake(), { signal });

    const { channelName } = this.#options;
    if (!channelName || !globalThis.BroadcastChannel) return;
    this.#channel = new BroadcastChannel(channelName);
    this.#channel.onmessage = ({ data }) => this.#hear(data);
  }

  /** @param {Outcome} outcome Another tab's. */
  #hear(outcome) {
    if (!this.#latest) return;
    const { standing, isFirst } = /** @type {Partial<Answer>} */ (outcome);
    if (this.#mustJoin && (standing?.reference || "holding" in outcome)) {
      // Joins have started. This tab sends its own, which may have an invite that the other's lacked.
      this.#latest = undefined;
      return this.#schedule(standbyMs());
    }
    // A tab that has merely been opened is no reason to drop a connection.
    if (standing && isFirst && isSameWait(standing, this.#latest)) return;
    this.#hangUp();
    this.#accept(outcome, standbyMs());
  }

  /**
   * @param {number} delayMs
   * @param {() => Promise<void>} [task]
   */
  #schedule(delayMs, task = () => this.#poll()) {
    clearTimeout(this.#timer);
    if (this.#stopped.signal.aborted) return;
    this.#timer = setTimeout(() => this.#takeTurn(task), delayMs);
  }

  /** @param {number} gapMs The least time since the last poll. */
  #pollSoon(gapMs) {
    this.#schedule(this.#polledAt + gapMs - performance.now());
  }

  /** @param {() => Promise<void>} task */
  async #takeTurn(task) {
    if (this.#busy) return this.#schedule(standbyMs());
    this.#busy = true;
    const ran = await unlessLocked(this.#lockName, async () => {
      if (!this.#stopped.signal.aborted) await task();
    });
    this.#busy = false;
    if (ran) return;
    this.#lockRefusals += 1;
    this.#schedule(standbyMs());
  }

  /**
   * Joins and first polls have a lock of their own. They must not wait for a held connection to end, and
   * two joins at once would take two places.
   */
  get #lockName() {
    if (!this.#channel || this.#lockRefusals >= MAX_LOCK_REFUSALS) return undefined;
    return this.#mustJoin || !this.#latest ? `${this.#channel.name} join` : this.#channel.name;
  }

  async #poll() {
    this.#polledAt = performance.now();
    const { fetchStanding, join = fetchStanding } = this.#options;
    const outcome = await (this.#mustJoin ? join() : fetchStanding()).then(
      (standing) => ({ standing }),
      (error) => this.#planRetry(error),
    );
    this.#share(outcome);
  }

  /**
   * Returns a task that holds a connection from this standing on, or undefined to keep polling.
   * @param {Standing} from
   */
  #planHold(from) {
    const { connections } = this.#options;
    const transport = connections?.choose(from);
    if (!connections || !transport) return undefined;
    return async () => {
      const hangUp = new AbortController();
      this.#hangUp = () => hangUp.abort();
      /** @param {Standing} [pushed] */
      const tell = (pushed) => this.#share({ holding: true, pushed });
      const heartbeat = setInterval(() => tell(), HOLDING_MS);
      tell();
      const reason = await connections.hold(transport, from, tell, hangUp.signal);
      clearInterval(heartbeat);
      if (reason === "poll") this.#pollSoon(MIN_HOLD_GAP_MS);
      if (reason === "dropped") this.#share(this.#planRetry({}));
    };
  }

  /**
   * Sends this tab's outcome to the other tabs, and acts on it.
   * @param {Outcome | undefined} outcome
   */
  #share(outcome) {
    if (!outcome || this.#stopped.signal.aborted) return;
    if (this.#latest) this.#channel?.postMessage(outcome);
    // The failure of a first join is no news to a tab that has a place.
    else if ("standing" in outcome) this.#channel?.postMessage({ ...outcome, isFirst: true });
    this.#accept(outcome);
  }

  /**
   * @param {Partial<AnteroomError>} error
   * @returns {Failure | undefined} Nothing if the error ends the run.
   */
  #planRetry(error) {
    if (isFinal(error)) {
      this.#reject(error);
      this.stop();
      return undefined;
    }
    const now = performance.now();
    const failingForMs = now - (this.#failingSince ?? now);
    return {
      failingForMs,
      delayMs: error.retryAfterMs ?? retryDelayMs(failingForMs),
      code: error.code,
    };
  }

  /**
   * Plans the next poll before calling back, so that a callback that throws cannot end the polls.
   * @param {Outcome} outcome
   * @param {number} [graceMs] For another tab's outcome: how long to leave it the next poll.
   */
  #accept(outcome, graceMs = 0) {
    const isOwn = graceMs === 0;
    this.#lockRefusals = 0;
    this.#failingSince = undefined;
    if ("holding" in outcome) {
      if (isOwn) clearTimeout(this.#timer);
      else this.#schedule(HOLDING_MS + graceMs);
      if (outcome.pushed) this.#report(outcome.pushed);
    } else if ("standing" in outcome) {
      const { standing } = outcome;
      const hold = isOwn && this.#planHold(standing);
      const delayMs = standing.nextPollMs ?? standing.checkAgainMs ?? DEFAULT_POLL_MS;
      if (hold) this.#schedule(0, hold);
      // Add no jitter: the server already has, and it keeps the order only for punctual polls.
      else this.#schedule(delayMs + graceMs);
      this.#report(standing);
    } else {
      this.#failingSince = performance.now() - outcome.failingForMs;
      this.#schedule(outcome.delayMs + graceMs);
      const { delayMs, code } = outcome;
      this.#options.onRetry({ delayMs, ...(code && { code }) });
    }
  }

  /** @param {Standing} standing */
  #report(standing) {
    if (this.#latest && standing.revision < this.#latest.revision) return;
    this.#latest = standing;
    this.#mustJoin = ["SCHEDULED", "CLOSED"].includes(standing.status) && !standing.reference;
    const mayBeUndone = this.#options.keepAsking && standing.checkAgainMs && !standing.finished;
    if (standing.off || (FINAL_STATUSES.includes(standing.status) && !mayBeUndone)) {
      this.#resolve(standing);
      this.stop();
    }
    this.#options.onStanding(standing);
  }
}

/**
 * Says whether two standings are of one ticket at one stage. A guest who signs in may keep their
 * reference, but has a new ticket.
 * @param {Standing} one
 * @param {Standing} other
 */
function isSameWait(one, other) {
  return (
    one.reference === other.reference && one.guest === other.guest && one.status === other.status
  );
}

/**
 * Says whether retrying is useless: the ticket or the join is refused, or the event is gone.
 * A 403 with no code is retried, because it comes from a firewall on the way and may not last.
 * @param {Partial<AnteroomError>} error
 */
function isFinal({ status, code }) {
  return status === 401 || status === 404 || (status === 403 && code !== undefined);
}
