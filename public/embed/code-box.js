/** The element's box for an access code. It keeps what was typed, and says why that was refused. */

import { unlessUnderWay } from "../card/presses.js";

/** @import { View } from "../card/view.js" */

export class CodeBox {
  #view;
  #input;
  /** Whether the visitor has sent a code, and is yet to be told that it was refused. */
  #awaitsAnswer = false;

  /**
   * @param {View} view
   * @param {(code: string) => Promise<unknown>} join Settles when the join has had an answer.
   */
  constructor(view, join) {
    this.#view = view;
    this.#input = /** @type {HTMLInputElement} */ (view.find("code"));
    const send = unlessUnderWay((/** @type {string} */ code) => {
      this.#awaitsAnswer = true;
      this.#input.removeAttribute("aria-invalid");
      // A screen reader speaks only of changes, and the next refusal may be the same as the last.
      view.setText("announcer", "");
      return join(code);
    });
    this.#input.form?.addEventListener("submit", (submission) => {
      submission.preventDefault();
      send(this.#input.value);
    });
  }

  get hasText() {
    return this.#input.value !== "";
  }

  /** @param {string} [reason] The code of the join's refusal. */
  show(reason) {
    this.#view.showState("code", reason);
    if (!this.#awaitsAnswer) return;
    this.#awaitsAnswer = reason === "too_many_guesses";
    this.#view.announceState();
    if (this.#awaitsAnswer) return;
    this.#input.setAttribute("aria-invalid", "true");
    // A bot check hides the box, which loses the focus.
    this.#input.focus();
  }
}
