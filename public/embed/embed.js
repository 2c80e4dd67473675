/**
 * Defines `<anteroom-queue>`, which puts the queue inside any page.
 * See docs/guides/embedding.md.
 */

import { TurnAlert } from "../card/turn-alert.js";
import { Card, stateOf } from "../card/card.js";
import { passChallenge } from "../card/challenge.js";
import { AnteroomClient, AnteroomError } from "../client/client.js";
import { buildView, fetchPageSettings } from "./build-view.js";
import { Memory } from "../card/memory.js";
import { MoveOffer } from "../card/move-offer.js";
import { ReminderForm } from "../card/reminder-form.js";
import { isAboutCode } from "../shared/error.js";
import { TokenWatch } from "./token-watch.js";

/** @import { Standing } from "../client/standing.js" */
/** @import { View } from "../card/view.js" */

const TAG = "anteroom-queue";
const ADMITTED_REASON = "embedded";

/** Joins the queue when it enters the page, and shows its children once the visitor is in. */
export class AnteroomQueue extends HTMLElement {
  #shadow = this.attachShadow({ mode: "open" });
  #content = Object.assign(document.createElement("slot"), { hidden: true });
  /** @type {AnteroomClient | undefined} */
  #client;
  /** @type {Promise<{ view: View, memory: Memory, turnAlert: TurnAlert }> | undefined} */
  #parts;
  /** @type {{ ended: AbortController, outcome: Promise<Standing | null> } | undefined} */
  #wait;
  /** @type {string | undefined} */
  #token;
  /** @type {string | undefined} */
  #code;
  #tokenWatch = new TokenWatch(
    () => this.#checkSession(),
    () => this.#showSession("unavailable", "session"),
  );
  /** @type {View | undefined} */
  #view;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #reopening;

  /** The client behind the element. Its `fetch` brings the queue back if the session has ended. */
  get client() {
    return (this.#client ??= new AnteroomClient({
      event: this.#event,
      origin: this.#origin,
      mode: /** @type {"cookie" | "header"} */ (this.#mode),
      wait: () => this.join(),
      onSession: (standing) => this.#followSession(standing),
    }));
  }

  /**
   * The visitor's token, once they are in.
   * @returns {string | undefined}
   */
  get token() {
    return this.getAttribute("state") === "admitted" && !this.#tokenWatch.hasDied
      ? (this.client.token ?? this.#token)
      : undefined;
  }

  connectedCallback() {
    // Join a moment later, because a framework may set the attributes after inserting the element.
    queueMicrotask(() => this.isConnected && this.join());
  }

  disconnectedCallback() {
    this.#stop();
    this.#tokenWatch.stop();
  }

  /**
   * Takes a place, or finds the one that the visitor has, and shows the wait.
   * @returns {Promise<Standing | null>} The last standing; null if refused or taken off the page.
   */
  join() {
    if (!this.#wait) {
      clearTimeout(this.#reopening);
      const ended = new AbortController();
      this.#wait = { ended, outcome: this.#queue(ended.signal) };
    }
    return this.#wait.outcome;
  }

  #stop() {
    clearTimeout(this.#reopening);
    this.#wait?.ended.abort();
    this.#wait = undefined;
    this.#client?.stop();
  }

  get #event() {
    return this.getAttribute("event") ?? "";
  }

  /** Where Anteroom runs. A bundler moves this module, so its own URL may not say. */
  get #origin() {
    return new URL(this.getAttribute("origin") ?? import.meta.url, location.href).origin;
  }

  /** It is `header` by default on another origin, where third-party cookies may be blocked. */
  get #mode() {
    return this.getAttribute("mode") ?? (this.#origin === location.origin ? "cookie" : "header");
  }

  get #eventUrl() {
    return `${this.#origin}/_anteroom/v1/events/${encodeURIComponent(this.#event)}`;
  }

  get #application() {
    return { invite: this.getAttribute("invite") ?? undefined, code: this.#code };
  }

  /**
   * The wait is over before any listener hears of that, so that it can start another.
   * @param {AbortSignal} signal
   */
  async #queue(signal) {
    const { view, memory, turnAlert } = await (this.#parts ??= this.#build());
    try {
      const last = await this.#follow(view, memory, signal).catch(async (error) => {
        if (error.code !== "challenge_required") throw error;
        const first = await this.#challenge(view, signal);
        return first && this.#follow(view, memory, signal, first);
      });
      if (signal.aborted) return last;
      this.#stop();
      if (last && stateOf(last) === "admitted") {
        turnAlert.play();
        this.#emit("admitted", { token: last.token, expiresAt: last.expiresAt });
      } else if (last?.checkAgainMs) {
        this.#reopening = setTimeout(() => this.join(), last.checkAgainMs);
      }
      return last;
    } catch (error) {
      if (!signal.aborted) this.#stop();
      if (!(error instanceof AnteroomError)) reportError(error);
      const { status, code } = /** @type {Partial<AnteroomError>} */ (error);
      if (isAboutCode({ code })) {
        view.showState("code", code);
      } else {
        view.showState(status === 401 ? "cookies" : "refused", code);
        this.#emit("error", error);
      }
      return null;
    }
  }

  /** @param {Standing | null} standing With a new token, or null if the session is over. */
  #followSession(standing) {
    this.#token = standing?.token;
    if (standing && this.isConnected) this.#tokenWatch.watch(standing);
    else this.#tokenWatch.stop();
    if (standing) this.#showSession("admitted", ADMITTED_REASON);
    else this.#showSession("expired", "sessionEnded");
  }

  /** A poll brings a fresh token while the session lives. A renewal would keep an idle page's slot for ever. */
  async #checkSession() {
    const standing = await this.client.status().catch((error) => {
      if (![401, 404].includes(error.status)) throw error;
    });
    if (standing?.status !== "ADMITTED") this.#followSession(null);
  }

  /**
   * Shows how the session stands, unless a wait is under way, which shows its own states.
   * @param {string} state
   * @param {string} reason
   */
  #showSession(state, reason) {
    if (!this.#wait) this.#view?.showState(state, reason);
  }

  /**
   * @param {View} view
   * @param {Memory} memory
   * @param {AbortSignal} signal
   * @param {Standing} [from] If the visitor has just joined.
   */
  async #follow(view, memory, signal, from) {
    if (signal.aborted) return null;
    const card = new Card(view, memory, { admittedReason: ADMITTED_REASON });
    const reminderForm = new ReminderForm(view, this.client, memory);
    // A link leaves the ticket in a cookie, where an element in header mode would not find it.
    const moveOffer =
      this.#mode === "cookie" ? new MoveOffer(view, this.client, () => location.href) : null;
    let hasPlace = false;
    const following = this.client.follow({
      ...(from ? { from } : { join: this.#application }),
      onStanding: (standing) => {
        hasPlace = standing.status !== "SCHEDULED";
        card.show(standing);
        reminderForm.show(standing);
        moveOffer?.show(standing);
        this.#emit("standing", standing);
      },
      onRetry: ({ code }) => {
        if (hasPlace) view.showState("reconnecting");
        else if (code === "too_many_guesses") view.showState("code", code);
        else if (code === "too_many_joins") view.showState("refused", code);
        else if (!["scheduled", "closed"].includes(view.state ?? ""))
          view.showState("unavailable", "unreachable");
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
    const challenge = { client, siteKey, container, application: this.#application, signal };
    return passChallenge(view, challenge).finally(() => container.remove());
  }

  /**
   * A session that is in another browser is brought here by a link, which only cookies can follow.
   * @param {View} view
   */
  async #tryAgain(view) {
    const canMove = view.root.dataset.reason === "forked" && this.#mode === "cookie";
    const link = canMove && (await this.client.move(location.href).catch(() => null));
    if (link) return location.assign(link.url);
    this.#stop();
    this.join();
  }

  async #build() {
    const href = `${this.#origin}/_anteroom/embed.css`;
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
      button.addEventListener("click", () => this.#tryAgain(view));
    }
    view.find("code-box")?.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#code = /** @type {HTMLInputElement} */ (view.find("code")).value;
      this.#stop();
      this.join();
    });
    // The join does not wait for the stylesheet, but the card must not show without it.
    styled.then(() => link.after(view.root));
    const memory = new Memory(this.#event);
    this.#view = view;
    return { view, memory, turnAlert: new TurnAlert(view, memory) };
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
