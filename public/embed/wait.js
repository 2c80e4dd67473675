/** One of the element's waits, from a join or a poll to a final standing or a refusal. */

/** @import { Standing } from "../client/standing.js" */

export class Wait {
  #ended = new AbortController();
  /** Aborted once the wait is over, or has been replaced. */
  signal = this.#ended.signal;
  /** Whether the element was showing its children already when the latest standing came. */
  wasIn = false;
  /** Resolves `answered`. */
  onAnswer = () => {};

  /**
   * @param {(wait: Wait) => Promise<Standing | null>} run
   * @param {object} [options]
   * @param {boolean} [options.isRecheck] The element has started it by itself, to see whether the last one's end
   *   has been undone. Until it has, nothing changes on the card.
   * @param {boolean} [options.polls] It starts with a poll, because a join would give up the visitor's place.
   */
  constructor(run, { isRecheck = false, polls = false } = {}) {
    this.isRecheck = isRecheck;
    this.polls = polls;
    /**
     * Resolves when the first request has been answered, or has failed.
     * @type {Promise<void>}
     */
    this.answered = new Promise((resolve) => (this.onAnswer = resolve));
    /** @type {Promise<Standing | null>} */
    this.outcome = run(this).finally(this.onAnswer);
  }

  end() {
    this.#ended.abort();
  }
}
