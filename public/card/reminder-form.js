/**
 * Offers a visitor a reminder by mail or message, where the event has a webhook to send it.
 *
 * Only the server keeps the contact, and only a press of Save sends one. The form reads it when it is
 * opened, so that a crowd who want no reminder cost the Notifier nothing.
 */

import { AnteroomError } from "../shared/error.js";
import { ignoreSecondClicks, unlessUnderWay } from "./presses.js";

/** @import { AnteroomClient } from "../client/client.js" */
/** @import { Standing } from "../client/standing.js" */
/** @import { Memory } from "./memory.js" */
/** @import { View } from "./view.js" */

/** Fixed markup. No value is ever put into it, so it is safe for `innerHTML`. */
const MARKUP = `
  <summary id="reminder-offer"></summary>
  <form>
    <label id="reminder-label" for="contact"></label>
    <input id="contact" dir="ltr" maxlength="256" autocomplete="email" autocapitalize="none" spellcheck="false" aria-describedby="reminder-outcome">
    <button id="reminder-save" class="button" part="button"></button>
    <p id="reminder-outcome" role="status"></p>
  </form>`;

/** The form. A new one for the same view replaces the last. */
export class ReminderForm {
  #view;
  #client;
  #memory;
  #offer;
  #input = document.createElement("input");
  /**
   * Tells the visitor's other tabs that the contact has changed.
   * @type {BroadcastChannel | undefined}
   */
  #tabs;
  /**
   * The reference of the place for which a reminder is on offer.
   * @type {string | undefined}
   */
  #place;
  /** The contact, as the server last had it. Anything else in the box has been typed since. */
  #saved = "";
  /** Counts the reads and the saves, so that a read which has been overtaken is dropped. */
  #requests = 0;
  /** Saves go one after another, so that the last to be typed is the one that stands. */
  #saving = Promise.resolve();

  /**
   * @param {View} view
   * @param {AnteroomClient} client
   * @param {Memory} memory
   */
  constructor(view, client, memory) {
    this.#memory = memory;
    this.#view = view;
    this.#client = client;
    this.#offer = view.find("reminder");
    if (!this.#offer) return;
    this.#offer.innerHTML = MARKUP;
    for (const part of ["offer", "label", "save"]) {
      view.setText(`reminder-${part}`, view.say(`reminder.${part}`));
    }
    ignoreSecondClicks(this.#offer);
    this.#offer.ontoggle = () => this.#read();
    this.#input = /** @type {HTMLInputElement} */ (view.find("contact"));
    const save = unlessUnderWay(
      (/** @type {string} */ contact) =>
        (this.#saving = this.#saving.then(() => this.#save(contact))),
    );
    this.#input.form?.addEventListener("submit", (submission) => {
      submission.preventDefault();
      save(this.#input.value.trim());
    });
    if (!globalThis.BroadcastChannel) return;
    this.#tabs = new BroadcastChannel(`${memory.name} reminder`);
    this.#tabs.onmessage = () => {
      if (view.find("contact") === this.#input) this.#read();
      else this.#tabs?.close();
    };
  }

  /** @param {Standing} standing */
  show({ status, reference, notify = false }) {
    const isOffered = notify && (status === "PREQUEUE" || status === "QUEUED");
    this.#view.reveal("reminder", isOffered);
    const place = isOffered ? reference : undefined;
    if (place === this.#place) return;
    this.#place = place;
    if (this.#offer?.hasAttribute("open")) this.#read();
    else if (place && this.#memory.values.hasReminder) this.#offer?.setAttribute("open", "");
  }

  /** Shows the server's contact, if the form is open. It never overwrites what is being typed. */
  async #read() {
    if (!this.#place || !this.#offer?.hasAttribute("open")) return;
    const request = ++this.#requests;
    await this.#saving;
    const contact = await this.#client.contact().catch(() => null);
    if (request !== this.#requests) return;
    if (contact === null) return this.#say("unknown");
    const isEdited = this.#input.value.trim() !== this.#saved;
    const hadReminder = this.#memory.values.hasReminder || this.#saved;
    this.#note(contact);
    if (isEdited) return;
    this.#input.value = contact;
    this.#say(contact ? "saved" : hadReminder ? "withdrawn" : "");
  }

  /** @param {string} contact */
  async #save(contact) {
    this.#requests += 1;
    this.#say("");
    try {
      await this.#client.notify(contact);
      this.#note(contact);
      this.#say(contact ? "saved" : "withdrawn");
      this.#tabs?.postMessage("changed");
    } catch (error) {
      this.#say(error instanceof AnteroomError && error.status === 400 ? "invalid" : "failed");
    }
    this.#view.find("reminder-outcome")?.scrollIntoView({ block: "nearest" });
  }

  /** @param {string} contact What the server has. */
  #note(contact) {
    this.#saved = contact;
    this.#memory.keep({ hasReminder: contact !== "" });
  }

  /** @param {"saved" | "withdrawn" | "invalid" | "failed" | "unknown" | ""} outcome */
  #say(outcome) {
    this.#view.setText("reminder-outcome", outcome && this.#view.say(`reminder.${outcome}`));
    this.#input.setAttribute("aria-invalid", String(outcome === "invalid"));
  }
}
