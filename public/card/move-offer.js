/** Offers to move a visitor's place to another device, by a link and its QR code. */

import { ignoreSecondClicks } from "./presses.js";

/** @import { AnteroomClient } from "../client/client.js" */
/** @import { Standing } from "../client/standing.js" */
/** @import { View } from "./view.js" */

/** Fixed markup. No value is ever put into it, so it is safe for `innerHTML`. */
const MARKUP = `
  <summary id="move-offer"></summary>
  <p id="move-how" role="status"></p>
  <img id="move-code" hidden>
  <input id="move-link" dir="ltr" readonly hidden>`;

/** A link lasts five minutes, so the one on show always has two left. */
const RENEW_MS = 3 * 60_000;

export class MoveOffer {
  #view;
  #makeLink;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #renewal;
  /**
   * The latest link, which closing the offer and opening it again does not replace.
   * @type {{ made: ReturnType<AnteroomClient["move"]>, renewAt: number } | undefined}
   */
  #link;
  /** Tells one ticket from another, as a link is for the ticket that made it. */
  #holder = "";

  /**
   * @param {View} view
   * @param {AnteroomClient} client
   * @param {() => string} wanted Gives the page to which the other device goes at its turn.
   */
  constructor(view, client, wanted) {
    this.#view = view;
    this.#makeLink = () => client.move(wanted());
    const offer = view.find("move");
    if (!offer) return;
    offer.innerHTML = MARKUP;
    ignoreSecondClicks(offer);
    offer.ontoggle = () => this.#refresh();
    view.setText("move-offer", view.say("move.offer"));
    view.find("move-code")?.setAttribute("alt", view.say("move.code"));
    // The code is a `data:` URL, which a proxy's policy may block. The link still works.
    view.find("move-code")?.addEventListener("error", () => view.reveal("move-code", false));
    const link = /** @type {HTMLInputElement} */ (view.find("move-link"));
    link.setAttribute("aria-label", view.say("move.link"));
    link.addEventListener("focus", () => link.select());
  }

  /** @param {Standing} standing */
  show({ status, reference, guest }) {
    const hasPlace = status === "PREQUEUE" || status === "QUEUED";
    this.#view.reveal("move", hasPlace);
    if (!hasPlace) this.#view.find("move")?.removeAttribute("open");
    const holder = hasPlace ? `${reference} ${guest}` : "";
    if (holder === this.#holder) return;
    this.#holder = holder;
    this.#link = undefined;
    this.#refresh();
  }

  async #refresh() {
    const view = this.#view;
    clearTimeout(this.#renewal);
    if (!view.find("move")?.hasAttribute("open")) return;
    // By `Date.now()`, because timers stop while a phone sleeps.
    if (!this.#link || Date.now() >= this.#link.renewAt) {
      this.#link = { made: this.#makeLink(), renewAt: Date.now() + RENEW_MS };
    }
    const asked = this.#link;
    this.#renewal = setTimeout(() => this.#refresh(), asked.renewAt - Date.now());
    const link = await asked.made.catch(() => null);
    if (asked !== this.#link) return;
    if (!link) this.#link = undefined;
    view.setText("move-how", view.say(link ? "move.how" : "move.failed"));
    view.find("move-link")?.setAttribute("value", link?.url ?? "");
    view.reveal("move-link", Boolean(link));
    if (link?.qr) view.find("move-code")?.setAttribute("src", link.qr);
    view.reveal("move-code", Boolean(link?.qr));
  }
}
