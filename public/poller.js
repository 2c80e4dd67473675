/**
 * Decides when to poll: when told to, after a failure, on waking, and in only one of several tabs.
 *
 * The tab that polled last polls next, and tells the others what it heard. They stand by, and one
 * steps in when the poll is overdue. No tab holds the job for good, so one that is closed, frozen
 * or throttled in the background holds up nobody.
 */

/** @import { AnteroomError, Standing } from "./client.js" */

/**
 * What came of a poll, in this tab or another.
 * @typedef {{ standing: Standing } | { failingForMs: number, delayMs: number }} Outcome
 */

/**
 * @typedef {object} PollerOptions
 * @property {string | undefined} channelName Tabs that give the same name share their polls.
 * @property {() => Promise<Standing>} fetchStanding
 * @property {(standing: Standing) => void} onStanding
 * @property {(retry: { delayMs: number }) => void} onRetry
 */

const FINAL_STATUSES = ["ADMITTED", "EXPIRED", "CLOSED"];

/** For a status that this version does not know, should it come without `nextPollMs`. */
const DEFAULT_POLL_MS = 5_000;

/** After an outage the Room waits for retries within these bounds before it passes anyone over. */
const FIRST_RETRY_MS = 4_000;
const MAX_RETRY_MS = 60_000;

/** A tab steps in after one to two of these: inside the 2 s for which the Room keeps the order. */
const STANDBY_MS = 400;
/** A tab can be suspended while it holds the lock. After this many refusals, go ahead without. */
const MAX_LOCK_REFUSALS = 3;

/** Flicking between tabs must not become a way to hammer the server. */
const MIN_WAKE_GAP_MS = 1_000;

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
  #polling = false;
  #revision = -Infinity;
  #polledAt = -Infinity;
  #lockRefusals = 0;
  /** @type {number | undefined} */
  #failingSince;

  /** @param {PollerOptions} options */
  constructor(options) {
    this.#options = options;
  }

  /**
   * @param {Standing} [from]
   * @returns {Promise<Standing | null>} The final standing, or null if stopped before it.
   */
  run(from) {
    return new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
      this.#listen();
      if (from) this.#accept({ standing: from }, 0);
      else this.#schedule(0);
    });
  }

  stop() {
    this.#stopped.abort();
    this.#channel?.close();
    clearTimeout(this.#timer);
    this.#resolve(null);
  }

  #listen() {
    const { signal } = this.#stopped;
    const wake = () => this.#schedule(this.#polledAt + MIN_WAKE_GAP_MS - performance.now());
    addEventListener("online", wake, { signal });
    document.addEventListener("resume", wake, { signal });
    document.addEventListener("visibilitychange", () => document.hidden || wake(), { signal });

    const { channelName } = this.#options;
    if (!channelName || !globalThis.BroadcastChannel) return;
    this.#channel = new BroadcastChannel(channelName);
    this.#channel.onmessage = ({ data }) => this.#accept(data, standbyMs());
  }

  /** @param {number} delayMs */
  #schedule(delayMs) {
    clearTimeout(this.#timer);
    if (!this.#stopped.signal.aborted) this.#timer = setTimeout(() => this.#takeTurn(), delayMs);
  }

  async #takeTurn() {
    if (this.#polling) return;
    this.#polling = true;
    const lockName = this.#lockRefusals < MAX_LOCK_REFUSALS ? this.#channel?.name : undefined;
    const polled = await unlessLocked(lockName, () => this.#poll());
    this.#polling = false;
    if (polled) return;
    this.#lockRefusals += 1;
    this.#schedule(standbyMs());
  }

  async #poll() {
    this.#polledAt = performance.now();
    const outcome = await this.#options.fetchStanding().then(
      (standing) => ({ standing }),
      (error) => this.#planRetry(error),
    );
    if (!outcome || this.#stopped.signal.aborted) return;
    this.#channel?.postMessage(outcome);
    this.#accept(outcome, 0);
  }

  /**
   * Waiting for about as long as the failures have lasted doubles the delay each time.
   * @param {Partial<AnteroomError>} error
   * @returns {Outcome | undefined} Nothing if the error ends the run.
   */
  #planRetry(error) {
    if (isFinal(error)) {
      this.#reject(error);
      this.stop();
      return undefined;
    }
    const now = performance.now();
    const failingForMs = now - (this.#failingSince ?? now);
    const limitMs = Math.min(MAX_RETRY_MS, FIRST_RETRY_MS + failingForMs);
    return { failingForMs, delayMs: error.retryAfterMs ?? (limitMs * (1 + Math.random())) / 2 };
  }

  /**
   * Plans the next poll before calling back, so that a callback that throws cannot end the polls.
   * @param {Outcome} outcome
   * @param {number} graceMs How long past its time to leave the next poll to another tab.
   */
  #accept(outcome, graceMs) {
    this.#lockRefusals = 0;
    if (!("standing" in outcome)) {
      this.#failingSince = performance.now() - outcome.failingForMs;
      this.#schedule(outcome.delayMs + graceMs);
      this.#options.onRetry({ delayMs: outcome.delayMs });
      return;
    }

    const { standing } = outcome;
    this.#failingSince = undefined;
    // No jitter here: the server has added it, and keeps the order only for those who are on time.
    this.#schedule((standing.nextPollMs ?? DEFAULT_POLL_MS) + graceMs);
    if (standing.revision < this.#revision) return;
    this.#revision = standing.revision;
    if (standing.off || FINAL_STATUSES.includes(standing.status)) {
      this.#resolve(standing);
      this.stop();
    }
    this.#options.onStanding(standing);
  }
}

/**
 * The ticket or the join is refused, or the event is gone: asking again would change nothing.
 * A 403 with no code comes from some firewall on the way, and may pass.
 * @param {Partial<AnteroomError>} error
 */
function isFinal({ status, code }) {
  return status === 401 || status === 404 || (status === 403 && code !== undefined);
}

/** Random, so that tabs step in one at a time even where there are no locks. */
function standbyMs() {
  return STANDBY_MS * (1 + Math.random());
}

/**
 * Runs a task, unless another tab holds the lock. Where locks are missing or denied, runs it anyway.
 * @param {string | undefined} name
 * @param {() => Promise<void>} task
 * @returns {Promise<boolean>} Whether the task ran.
 */
function unlessLocked(name, task) {
  const run = async () => {
    await task().catch(console.error);
    return true;
  };
  if (!name || !navigator.locks) return run();
  return navigator.locks
    .request(name, { ifAvailable: true }, (lock) => lock !== null && run())
    .catch(run);
}
