/** The one way in which a refresh reaches a field. It never changes one that a person is in, or has typed into. */

import { h, setText } from "./dom.js";

export class LiveField {
  /** The value that the operator saw before they began, which is the one that they mean to replace. */
  seen;
  /** @type {unknown} */
  #latest;
  #isTyped = false;
  #input;
  #describe;
  #now = h("span");
  #undo = h("button", { type: "button", class: "link", onclick: () => this.#revert() }, "Undo");

  /** It gives the value in force for as long as the field shows another. */
  note = h("p", { class: "now" }, this.#now, " ", this.#undo);

  /**
   * @param {HTMLInputElement | HTMLTextAreaElement} input
   * @param {(value: unknown) => string} describe
   */
  constructor(input, describe) {
    this.seen = this.#latest;
    this.#input = input;
    this.#describe = describe;
    input.addEventListener("input", () => {
      this.#isTyped = true;
      this.#show();
    });
    input.addEventListener("blur", () => this.#show());
  }

  /** @param {unknown} value The one that is in force now. */
  follow(value) {
    this.#latest = value;
    this.#show();
  }

  /**
   * Lets the field follow again, unless more has been typed while the request was on its way.
   * @param {string} text What the field held when it was sent.
   * @param {unknown} value
   */
  noteSaved(text, value) {
    this.seen = value;
    this.#isTyped = this.#input.value !== text;
  }

  #revert() {
    this.#isTyped = false;
    this.#show();
    this.#input.focus();
  }

  #show() {
    if (!this.#isTyped && document.activeElement !== this.#input) {
      this.seen = this.#latest;
      const text = String(this.seen ?? "");
      if (this.#input.value !== text) this.#input.value = text;
    }
    const differs = this.#input.value !== String(this.#latest ?? "");
    setText(this.#now, differs ? `Now ${this.#describe(this.#latest)}` : "");
    this.#undo.hidden = !this.#isTyped;
  }
}
