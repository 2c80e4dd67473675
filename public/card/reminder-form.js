/** Offers a visitor a reminder by mail or message, where the event has a webhook to send it. */

/** @import { AnteroomClient } from "../client/client.js" */
/** @import { Standing } from "../client/standing.js" */
/** @import { View } from "./view.js" */

/** Fixed markup. No value is ever put into it, so it is safe for `innerHTML`. */
const MARKUP = `
  <summary id="reminder-offer"></summary>
  <form>
    <label id="reminder-label" for="contact"></label>
    <input id="contact" maxlength="256" autocomplete="email" autocapitalize="none" spellcheck="false">
    <button id="reminder-save" class="button" part="button"></button>
    <p id="reminder-outcome" role="status"></p>
  </form>`;

/** The form. Make a new one for each wait, because a contact is deleted with its ticket. */
export class ReminderForm {
  #view;
  #client;

  /**
   * @param {View} view
   * @param {AnteroomClient} client
   */
  constructor(view, client) {
    this.#view = view;
    this.#client = client;
    const offer = view.find("reminder");
    if (!offer) return;
    offer.innerHTML = MARKUP;
    for (const part of ["offer", "label", "save"]) {
      view.setText(`reminder-${part}`, view.say(`reminder.${part}`));
    }
    const input = /** @type {HTMLInputElement} */ (view.find("contact"));
    input.form?.addEventListener("submit", (submission) => {
      submission.preventDefault();
      this.#save(input.value.trim());
    });
  }

  /** @param {Standing} standing */
  show({ status, notify = false }) {
    const hasPlace = status === "PREQUEUE" || status === "QUEUED";
    this.#view.reveal("reminder", hasPlace && notify);
  }

  /** @param {string} contact */
  async #save(contact) {
    this.#view.setText("reminder-outcome", "");
    const outcome = await this.#client.notify(contact).then(
      () => (contact ? "saved" : "withdrawn"),
      () => "failed",
    );
    this.#view.setText("reminder-outcome", this.#view.say(`reminder.${outcome}`));
  }
}
