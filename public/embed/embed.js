/**
 * Defines `<anteroom-queue>`, which puts the queue inside any page.
 * See docs/reference/element.md.
 */

import { Card, stateOf } from "../card/card.js";
import { passChallenge } from "../card/challenge.js";
import { AnteroomClient, AnteroomError } from "../client/client.js";
import { buildView, fetchPageSettings } from "./build-view.js";
import { buildParts } from "./parts.js";
import { isAboutCode } from "../shared/error.js";
import { defaultOrigin } from "../shared/origin.js";
import { TokenWatch } from "./token-watch.js";
import { Wait } from "./wait.js";

/** @import { Standing } from "../client/standing.js" */
/** @import { Parts } from "./parts.js" */
/** @import { View } from "../card/view.js" */

const TAG = "anteroom-queue";
const ADMITTED_REASON = "embedded";

/** Where the server names no time, a recheck comes after 1 to 2 times this, so that a crowd's are spread out. */
const RECHECK_MS = 20_000;

/** Joins the queue when it enters the page, and shows its children once the visitor is in. */
export class AnteroomQueue extends HTMLElement {
  static observedAttributes = ["invite"];

  #shadow = this.attachShadow({ mode: "open" });
  #content = Object.assign(document.createElement("slot"), { hidden: true });
  /** @type {AnteroomClient | undefined} */
  #client;
  /** @type {Promise<Parts> | undefined} */
  #parts;
  /** @type {Wait | undefined} */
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
  #recheck;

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
    queueMicrotask(() => {
      if (!this.isConnected) return;
      if (this.hasAttribute("resume")) this.#start({ polls: true });
      else this.join();
    });
  }

  disconnectedCallback() {
    this.#stop();
    this.#tokenWatch.stop();
  }

  /**
   * Joins again with a new invite, which makes a guest's place the member's.
   * @param {string} _name
   * @param {string | null} before
   * @param {string | null} invite
   */
  attributeChangedCallback(_name, before, invite) {
    if (!invite || invite === before || !this.#parts || !this.isConnected) return;
    // Once a place has expired, it is for the visitor to ask for a new one.
    if (this.#wait || this.#view?.state !== "expired") this.#start();
  }

  /**
   * Takes a place, or finds the one that the visitor has, and shows the wait.
   * @returns {Promise<Standing | null>} The last standing; null if refused or taken off the page.
   */
  join() {
    return (this.#wait && !this.#wait.isRecheck ? this.#wait : this.#start()).outcome;
  }

  /**
   * Looks up one of the event's texts, in the card's language.
   * @param {string} key
   * @returns {Promise<string>}
   */
  async say(key) {
    return (await (this.#parts ??= this.#build())).view.say(key);
  }

  /**
   * Returns the card's language and direction, for any text that is put beside it.
   * @returns {Promise<{ lang: string, dir: string }>}
   */
  async language() {
    const { lang, dir } = (await (this.#parts ??= this.#build())).view.root;
    return { lang, dir };
  }

  /**
   * Starts a wait, in place of any that is under way.
   * @param {ConstructorParameters<typeof Wait>[1]} [options]
   */
  #start(options) {
    clearTimeout(this.#recheck);
    this.#wait?.end();
    return (this.#wait = new Wait((wait) => this.#queue(wait), options));
  }

  /** @param {Standing} [last] Without it, the wait has ended in a refusal. */
  #planRecheck(last) {
    const delayMs = last?.checkAgainMs ?? RECHECK_MS * (1 + Math.random());
    const polls = last?.status === "EXPIRED" && !last.off;
    this.#recheck = setTimeout(() => this.#start({ isRecheck: true, polls }), delayMs);
  }

  #stop() {
    clearTimeout(this.#recheck);
    this.#wait?.end();
    this.#wait = undefined;
    this.#client?.stop();
  }

  get #event() {
    return this.getAttribute("event") ?? "";
  }

  /** Where Anteroom runs. A bundler moves this module, so its own URL may not say. */
  get #origin() {
    return new URL(this.getAttribute("origin") ?? defaultOrigin(), location.href).origin;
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
   * @param {Wait} wait
   * @returns {Promise<Standing | null>}
   */
  async #queue(wait) {
    const parts = await (this.#parts ??= this.#build());
    const { last, error } = await this.#follow(parts, wait)
      .catch((error) => this.#overcome(error, parts, wait))
      .then(
        (last) => ({ last, error: null }),
        (error) => ({ last: null, error }),
      );
    // Whoever awaits a wait that has been replaced gets the outcome of the new one.
    if (wait.signal.aborted) return this.#wait?.outcome ?? null;
    this.#stop();
    if (error) this.#showRefusal(error, parts, wait);
    if (last?.checkAgainMs || last?.off) this.#planRecheck(last);
    if (last && stateOf(last) === "admitted" && !(wait.isRecheck && wait.wasIn)) {
      if (!wait.wasIn) parts.turnAlert.play();
      this.#emit("admitted", { token: last.token, expiresAt: last.expiresAt });
    }
    return last;
  }

  /**
   * Carries the wait on past a refusal that does not have to end it, and throws any other.
   * @param {Partial<AnteroomError>} error
   * @param {Parts} parts
   * @param {Wait} wait
   * @returns {Promise<Standing | null>}
   */
  async #overcome(error, parts, wait) {
    if (wait.polls && error.status === 401) {
      if (!wait.isRecheck && this.hasAttribute("resume")) {
        parts.view.showState("expired", "sessionEnded");
        return null;
      }
      wait.polls = false;
      return this.#follow(parts, wait).catch((error) => this.#overcome(error, parts, wait));
    }
    // A recheck does not take the box away from someone who is typing in it.
    const isTyping = wait.isRecheck && parts.view.state === "code" && parts.codeBox.hasText;
    if (error.code !== "challenge_required" || isTyping || wait.signal.aborted) throw error;
    const first = await this.#challenge(parts.view, wait);
    return first && this.#follow(parts, wait, first);
  }

  /**
   * @param {Partial<AnteroomError>} error
   * @param {Parts} parts
   * @param {Wait} wait
   */
  #showRefusal(error, { view, codeBox }, { isRecheck }) {
    if (!(error instanceof AnteroomError)) reportError(error);
    const { status, code, reason } = error;
    // Where cookies are blocked, each join would take another place.
    if (status !== 401) this.#planRecheck();
    if (isAboutCode({ code }) || code === "challenge_required") {
      // Sending it again would count as another guess.
      this.#code = undefined;
      if (!isRecheck || view.state !== "code") codeBox.show(reason ?? code);
    } else if (!isRecheck || view.state !== "refused" || view.root.dataset.reason !== code) {
      view.showState(status === 401 ? "cookies" : "refused", code);
      this.#emit("error", error);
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
    if (standing?.status === "ADMITTED") return;
    if (standing?.off) this.#start({ isRecheck: true });
    this.#followSession(null);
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
   * @param {Parts} parts
   * @param {Wait} wait
   * @param {Standing} [from] If the visitor has just joined.
   */
  async #follow({ view, memory, codeBox, reminderForm, moveOffer }, wait, from) {
    if (wait.signal.aborted) return null;
    const card = new Card(view, memory, { admittedReason: ADMITTED_REASON });
    let hasPlace = ["prequeue", "queued", "paused", "reconnecting"].includes(view.state ?? "");
    const following = this.client.follow({
      from,
      join: from || wait.polls ? undefined : this.#application,
      onStanding: (standing) => {
        wait.onAnswer();
        hasPlace = standing.status !== "SCHEDULED";
        wait.isRecheck &&= !standing.token && Boolean(standing.checkAgainMs || standing.off);
        wait.wasIn = view.state === "admitted";
        card.show(standing);
        reminderForm.show(standing);
        moveOffer?.show(standing);
        this.#emit("standing", standing);
      },
      onRetry: ({ code }) => {
        wait.onAnswer();
        if (wait.isRecheck || this.token) return;
        if (hasPlace) view.showState("reconnecting");
        else if (code === "too_many_guesses") codeBox.show(code);
        else if (code === "too_many_joins") view.showState("refused", code);
        else if (!["scheduled", "closed"].includes(view.state ?? ""))
          view.showState("unavailable", "unreachable");
      },
    });
    return card.animate(following);
  }

  /**
   * @param {View} view
   * @param {Wait} wait
   */
  async #challenge(view, wait) {
    // The visitor takes part from here on, so they are told what comes of it.
    wait.isRecheck = false;
    const { turnstileSiteKey: siteKey } = await (await fetch(this.#eventUrl)).json();
    const container = Object.assign(document.createElement("div"), { slot: "challenge" });
    this.append(container);
    wait.onAnswer();
    const { signal } = wait;
    const challenge = {
      client: this.client,
      siteKey,
      container,
      application: this.#application,
      signal,
    };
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
    await this.#start().answered;
    view.announceAfresh();
  }

  /** @returns {Promise<Parts>} */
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
    // The join does not wait for the stylesheet, but the card must not show without it.
    styled.then(() => {
      link.after(view.root);
      view.announceAfresh();
    });
    this.#view = view;
    return buildParts(view, {
      event: this.#event,
      client: this.client,
      // A link leaves the ticket in a cookie, where an element in header mode would not find it.
      canMove: this.#mode === "cookie" && !this.hasAttribute("stay"),
      tryAgain: () => this.#tryAgain(view),
      joinWithCode: (code) => {
        this.#code = code;
        return this.#start().answered;
      },
    });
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
