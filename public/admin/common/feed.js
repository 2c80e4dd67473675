/** Polls one value from the API, for as long as its view is open and the tab is visible. */

import { explain, isGone } from "./api.js";

/** @template T */
export class Feed {
  /** @type {T | undefined} */
  #value;
  /** @type {((failure: string) => void)[]} */
  #listeners = [];
  #source;
  #timer = 0;
  /** Only the newest request counts, so a slow poll cannot undo a change on the screen. */
  #newest = 0;

  /**
   * @param {{load: () => Promise<T>, everyMs: () => number, signal: AbortSignal, isOfPage?: boolean}} source
   *   With `isOfPage`, the page is shown afresh once the API no longer knows what it is about.
   * @param {T} [first] Without it, the feed loads at once.
   */
  constructor(source, first) {
    this.#source = source;
    if (first === undefined) this.refresh();
    else this.set(first);
    document.addEventListener("visibilitychange", () => this.#poll(), { signal: source.signal });
  }

  get value() {
    return this.#value;
  }

  /** @param {(value: T) => void} listener Called now if there is a value, and after every load. */
  watch(listener) {
    const tell = () => this.#value !== undefined && listener(this.#value);
    this.#listeners.push(tell);
    tell();
  }

  /** @param {(failure: string) => void} listener Called after every load, with "" if it worked. */
  watchFailure(listener) {
    this.#listeners.push(listener);
  }

  /** @param {T} value Newer than anything asked for so far. */
  set(value) {
    this.#newest += 1;
    this.#value = value;
    this.#settle("");
  }

  async refresh() {
    const request = ++this.#newest;
    clearTimeout(this.#timer);
    try {
      const value = await this.#source.load();
      if (request === this.#newest) this.set(value);
    } catch (error) {
      if (request !== this.#newest) return;
      this.#settle(explain(error));
      const { isOfPage, signal } = this.#source;
      if (isOfPage && isGone(error) && !signal.aborted) dispatchEvent(new Event("pagegone"));
    }
  }

  /** @param {string} failure */
  #settle(failure) {
    if (this.#source.signal.aborted) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#poll(), this.#source.everyMs());
    for (const tell of this.#listeners) tell(failure);
  }

  #poll() {
    if (!this.#source.signal.aborted && !document.hidden) this.refresh();
  }
}
