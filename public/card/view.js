/** Writes to the waiting page or the element: its state and its words, always as text. */

import { forIntl } from "../shared/intl.js";

/**
 * @typedef {object} Wording
 * @property {string} lang A BCP 47 tag.
 * @property {Record<string, string>} strings
 */

/** A screen reader misses text that is put into a live region as it appears, or just after it was emptied. */
const LIVE_REGION_PAUSE_MS = 100;

/** Finds the card's parts by id. An operator's template may leave out any of them. */
export class View {
  #strings;
  #plurals;
  #onState;
  #announcement = "";

  /**
   * @param {HTMLElement} root Its `data-state` and `data-reason` tell the stylesheet what to show.
   * @param {Wording} wording
   * @param {(shown: { state: string, heading: string }) => void} onState
   */
  constructor(root, { lang, strings }, onState) {
    this.root = root;
    this.lang = forIntl(lang);
    this.numbers = new Intl.NumberFormat(this.lang);
    this.#plurals = new Intl.PluralRules(this.lang);
    this.#strings = strings;
    this.#onState = onState;
    if (!this.find("announcer")) root.append(announcer());
  }

  get state() {
    return this.root.dataset.state;
  }

  /**
   * @param {string} state
   * @param {string} [reason] Selects the wording for that reason, if there is any.
   */
  showState(state, reason = "") {
    if (this.state === state && this.root.dataset.reason === reason) return;
    Object.assign(this.root.dataset, { state, reason });
    const heading = this.#strings[`${state}.${reason}.heading`] ?? this.say(`${state}.heading`);
    const detail = this.#strings[`${state}.${reason}`] ?? this.say(`${state}.detail`);
    this.setText("heading", heading);
    this.setText("detail", detail);
    this.#announcement = this.say("announce.state", { heading, detail });
    this.announceState();
    this.#onState({ state, heading });
  }

  /** Has a screen reader say the state, unless that is the last thing that it was given to say. */
  announceState() {
    this.setText("announcer", this.#announcement);
  }

  /**
   * Has a screen reader say something even if the card has only just appeared, or has just said the same.
   * @param {string} [text] By default it is the state.
   */
  announceAfresh(text) {
    this.setText("announcer", "");
    setTimeout(() => this.setText("announcer", text ?? this.#announcement), LIVE_REGION_PAUSE_MS);
  }

  /**
   * Returns the wording for `key`, with each `{name}` in it filled in.
   * @param {string} key
   * @param {Record<string, string | number>} [values]
   */
  say(key, values = {}) {
    const text = this.#strings[key] ?? key;
    return text.replace(/\{(\w+)\}/g, (mark, name) => String(values[name] ?? mark));
  }

  /**
   * Fills a line with numbers, in the plural form that the first of them takes.
   * @param {string} key
   * @param {Record<string, number>} counts
   * @param {Record<string, string>} [values] Anything else that the line has.
   */
  count(key, counts, values) {
    const plural = `${key}.${this.#plurals.select(Object.values(counts)[0])}`;
    const written = Object.entries(counts).map(([name, n]) => [name, this.numbers.format(n)]);
    const line = plural in this.#strings ? plural : key;
    return this.say(line, { ...Object.fromEntries(written), ...values });
  }

  /**
   * Sets a part's text if it differs, because a screen reader speaks at every write.
   * @param {string} id
   * @param {string} text
   */
  setText(id, text) {
    const part = this.find(id);
    if (part && part.textContent !== text) part.textContent = text;
  }

  /**
   * @param {string} id
   * @param {boolean} shown
   */
  reveal(id, shown) {
    this.find(id)?.toggleAttribute("hidden", !shown);
  }

  /**
   * @param {string} id
   * @returns {HTMLElement | null}
   */
  find(id) {
    return this.root.querySelector(`#${id}`);
  }
}

/** Makes the part that only screen readers read, for an operator's template that has neither it nor the card's styles. */
function announcer() {
  const part = Object.assign(document.createElement("p"), { id: "announcer" });
  part.setAttribute("role", "status");
  part.style.cssText =
    "position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%)";
  return part;
}
