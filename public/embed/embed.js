/** Defines `<anteroom-queue>`, which puts the queue inside any page. See docs/embedding.md. */

import { TurnAlert } from "../card/turn-alert.js";
import { Card, stateOf } from "../card/card.js";
import { passChallenge } from "../card/challenge.js";
import { AnteroomClient, AnteroomError } from "../client/client.js";
import { buildView, fetchPageSettings } from "./build-view.js";
import { ReminderForm } from "../card/reminder-form.js";

/** @import { Standing } from "../client/standing.js" */
/** @import { View } from "../card/view.js" */

const TAG = "anteroom-queue";
const ANTEROOM_ORIGIN = new URL(import.meta.url).origin;

/** Joins the queue when it enters the page, and shows its children once the visitor is in. */
export class AnteroomQueue extends HTMLElement {
  #shadow = this.attachShadow({ mode: "open" });
  #content = Object.assign(document.createElement("slot"), { hidden: true });
  /** @type {AnteroomClient | undefined} */
  #client;
  /** @type {Promise<{ view: View, turnAlert: TurnAlert }> | undefined} */
  #parts;
  /** @type {{ ended: AbortController, outcome: Promise<Standing | null> } | undefined} */
  #wait;
  /** @type {string | undefined} */
  #token;

  /** The client behind the element. Its `fetch` brings the queue back if the session has ended. */
  get client() {
    // Default to header mode on another origin, where third-party cookies may be blocked.
    const mode =
      this.getAttribute("mode") ?? (ANTEROOM_ORIGIN === location.origin ? "cookie" : "header");
    return (this.#client ??= new AnteroomClient({
      event: this.#event,
      mode: /** @type {"cookie" | "header"} */ (mode),
      wait: () => this.join(),
    }));
  }

  /**
   * The visitor's token, once they are in.
   * @returns {string | undefined}
   */
  get token() {
    return this.getAttribute("state") === "admitted"
      ? (this.client.token ?? this.#token)
      : undefined;
  }

  connectedCallback() {
    // Join a moment later, because a framework may set the attributes after inserting the element.
    queueMicrotask(() => this.isConnected && this.join());
  }

  disconnectedCallback() {
    this.#stop();
  }

  /**
   * Takes a place, or finds the one that the visitor has, and shows the wait.
   * @returns {Promise<Standing | null>} The last standing; null if refused or taken off the page.
   */
  join() {
    if (!this.#wait) {
      const ended = new AbortController();
      const outcome = this.#queue(ended.signal).finally(() => ended.signal.aborted || this.#stop());
      this.#wait = { ended, outcome };
    }
    return this.#wait.outcome;
  }

  #stop() {
    this.#wait?.ended.abort();
    this.#wait = undefined;
    this.#client?.stop();
  }

  get #event() {
    return this.getAttribute("event") ?? "";
  }

  get #eventUrl() {
    return `${ANTEROOM_ORIGIN}/_anteroom/v1/events/${encodeURIComponent(this.#event)}`;
  }

  get #invite() {
    return this.getAttribute("invite") ?? undefined;
  }

  /** @param {AbortSignal} signal */
  async #queue(signal) {
    const { view, turnAlert } = await (this.#parts ??= this.#build());
    try {
      const last = await this.#follow(view, signal).catch(async (error) => {
        if (error.code !== "challenge_required") throw error;
        const first = await this.#challenge(view, signal);
        return first && this.#follow(view, signal, first);
      });
      if (last && stateOf(last) === "admitted") {
        turnAlert.play();
        this.#emit("admitted", { token: last.token, expiresAt: last.expiresAt });
      }
      return last;
    } catch (error) {
      if (!(error instanceof AnteroomError)) reportError(error);
      const { status, code } = /** @type {Partial<AnteroomError>} */ (error);
      view.showState(status === 401 ? "cookies" : "refused", code);
      this.#emit("error", error);
      return null;
    }
  }

  /**
   * @param {View} view
   * @param {AbortSignal} signal
   * @param {Standing} [from] If the visitor has just joined.
   */
  async #follow(view, signal, from) {
    if (signal.aborted) return null;
    const card = new Card(view, this.#event);
    const reminderForm = new ReminderForm(view, this.client);
    let hasPlace = false;
    const following = this.client.follow({
      ...(from ? { from } : { join: { invite: this.#invite } }),
      onStanding: (standing) => {
        hasPlace = standing.status !== "SCHEDULED";
        this.#token = standing.token;
        card.show(standing, stateOf(standing) === "admitted" ? { reason: "embedded" } : {});
        reminderForm.show(standing);
        this.#emit("standing", standing);
      },
      onRetry: () => {
        if (hasPlace) view.showState("reconnecting");
        else if (view.state !== "scheduled") view.showState("unavailable", "unreachable");
      },
    });
    return card.animate(following);
  }

  /**
   * @param {View} view
   * @param {AbortSignal} signal
   */
  async #challenge(view, signal) {
    const { turnstileSiteKey: siteKey } = await (await fetch(this.#eventUrl)).json();
    const container = Object.assign(document.createElement("div"), { slot: "challenge" });
    this.append(container);
    const { client } = this;
    const challenge = { client, siteKey, container, invite: this.#invite, signal };
    return passChallenge(view, challenge).finally(() => container.remove());
  }

  async #build() {
    const href = `${ANTEROOM_ORIGIN}/_anteroom/embed.css`;
    const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href });
    const styled = new Promise((settle) => (link.onload = link.onerror = settle));
    this.#shadow.append(link, this.#content);

    const pageLanguage = this.closest("[lang]")?.getAttribute("lang");
    const languages = [...(pageLanguage ? [pageLanguage] : []), ...navigator.languages];
    const view = buildView(await fetchPageSettings(this.#eventUrl, languages), ({ state }) => {
      this.setAttribute("state", state);
      this.#content.hidden = state !== "admitted";
      view.root.classList.toggle("replaced", state === "admitted" && this.childElementCount > 0);
    });
    for (const button of view.root.querySelectorAll(".card > button")) {
      button.addEventListener("click", () => {
        this.#stop();
        this.join();
      });
    }
    // The join does not wait for the stylesheet, but the card must not show without it.
    styled.then(() => link.after(view.root));
    return { view, turnAlert: new TurnAlert(view) };
  }

  /**
   * @param {string} name
   * @param {unknown} detail
   */
  #emit(name, detail) {
    const options = { detail, bubbles: true, composed: true };
    this.dispatchEvent(new CustomEvent(`anteroom-${name}`, options));
  }
}

if (!customElements.get(TAG)) customElements.define(TAG, AnteroomQueue);
