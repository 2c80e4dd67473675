/** Estimates the position, progress and time left at any moment between two standings. */

/** @import { Standing } from "../client/standing.js" */

/** How long the number takes to roll down to a newly reported position. */
const CATCH_UP_MS = 700;

/** Between polls the number falls at this share of the expected pace, as it must never rise. */
const PACE_SHARE = 0.7;

/** All times are on the monotonic clock of `performance.now()`. */
export class Forecast {
  #standing;
  #receivedAt;
  /** The visitor's first position, at which the progress bar is empty. */
  #start;
  /** The fractional position on show, and what it was when the last standing came. */
  #shown;
  #shownOnReceipt;

  /**
   * @param {Standing} standing
   * @param {number} now
   * @param {number} [start] The visitor's first position, if they had one before this standing.
   */
  constructor(standing, now, start = 0) {
    this.#standing = standing;
    this.#receivedAt = now;
    this.#shown = this.#shownOnReceipt = standing.position ?? 1;
    this.#start = Math.max(start, this.#shown);
  }

  get start() {
    return this.#start;
  }

  /**
   * @param {Standing} standing
   * @param {number} now
   */
  update(standing, now) {
    const { position = 1, revision } = standing;
    // Start afresh if the position rose, which means that another tab has taken a new ticket.
    if (position > (this.#standing.position ?? 1) && revision > this.#standing.revision) {
      this.#start = this.#shown = position;
    }
    this.#standing = standing;
    this.#receivedAt = now;
    this.#shownOnReceipt = this.#shown;
  }

  /**
   * @param {number} now
   * @returns {{ position: number, progress: number, etaMs: number | null }} Progress is 0 to 1.
   */
  advance(now) {
    const { position = 1, etaMs, nextPollMs = 0, paused, opensAt } = this.#standing;
    const ageMs = now - this.#receivedAt;
    // Stop moving once the next poll is overdue, because the queue may have stopped too.
    const movedMs = paused ? 0 : Math.min(ageMs, nextPollMs);
    const share = etaMs && !opensAt ? (PACE_SHARE * movedMs) / etaMs : 0;
    const expected = Math.max(1, position * (1 - share));
    const lag = (1 - Math.min(1, ageMs / CATCH_UP_MS)) ** 2;
    this.#shown = Math.min(this.#shown, expected + lag * (this.#shownOnReceipt - expected));
    return {
      position: Math.ceil(this.#shown),
      progress: 1 - this.#shown / (this.#start + 1),
      etaMs: typeof etaMs === "number" && !paused ? Math.max(0, etaMs - movedMs) : null,
    };
  }
}
