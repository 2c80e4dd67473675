/** What a tab remembers of a wait across reloads. */

/**
 * @typedef {object} Remembered
 * @property {number} [start] The first position, at which the progress bar is empty.
 * @property {{ position: number, revision: number }} [latest]
 * @property {boolean} [hasReminder] Only the server knows where it goes.
 * @property {boolean} [alert]
 */

export class Memory {
  #key;
  /** @type {Remembered} */
  #values = {};

  /** @param {string} event */
  constructor(event) {
    this.#key = `anteroom wait ${event}`;
    try {
      this.#values = JSON.parse(sessionStorage.getItem(this.#key) ?? "{}");
    } catch {
      // Storage is blocked, so each load starts afresh.
    }
  }

  /** A name that all tabs in this event's queue share. */
  get name() {
    return this.#key;
  }

  /** @returns {Readonly<Remembered>} */
  get values() {
    return this.#values;
  }

  /** @param {Remembered} changes */
  keep(changes) {
    Object.assign(this.#values, changes);
    try {
      sessionStorage.setItem(this.#key, JSON.stringify(this.#values));
    } catch {
      // As above.
    }
  }

  /** Forgets all that belonged to a place that is over. */
  forgetPlace() {
    this.keep({ start: undefined, latest: undefined, hasReminder: undefined });
  }

  /**
   * Notes a position, and returns the one to show. A reload may reach a server that is a moment behind,
   * so an older figure never raises it. A newer one that does is of a new place.
   * @param {number} position
   * @param {number} revision
   */
  notePosition(position, revision) {
    const { latest } = this.#values;
    if (latest && position > latest.position) {
      if (revision <= latest.revision) return latest.position;
      this.forgetPlace();
    }
    this.keep({ start: this.#values.start ?? position, latest: { position, revision } });
    return position;
  }
}
