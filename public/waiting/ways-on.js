/** How the waiting page leaves: by a reload, or back to a form. */

/** @import { View } from "../card/view.js" */

/** The gate can take this long to hear of a change, and until then may serve this page again. */
const GATE_LAG_MS = 3_000;

const [load] = /** @type {PerformanceNavigationTiming[]} */ (
  performance.getEntriesByType("navigation")
);

/** When this page's standing was given, by `performance.now()`. */
export const servedAt = load?.responseStart || undefined;
export const wasReloaded = load?.type === "reload";

export class WaysOn {
  #view;
  /** `held` if this page has a form to send, `back` if the one before has, `framing` if the one around it has. */
  #form;
  #returnTo;

  /** @param {View} view */
  constructor(view) {
    this.#view = view;
    this.#form = view.root.dataset.form;
    this.#returnTo = view.root.dataset.returnTo;
    this.#wireLinks();
  }

  /** The page that the visitor is waiting for. A form stays on this device, so then it is the page before. */
  get wanted() {
    const { pathname, search, hash } = location;
    if (pathname.startsWith("/_anteroom/")) return new URLSearchParams(search).get("return") ?? "/";
    return pathname + search + hash;
  }

  /** Goes on with a visitor who is in, and whose form is not on this page. */
  enter() {
    if (this.#form === "back") this.#goBack();
    else if (this.#form !== "framing") this.askAgainSoon();
  }

  /** Asks again for the page that the visitor wants. That is this one, unless it is a step on the way there. */
  askAgain() {
    if (this.#leadsElsewhere) location.replace(this.#destination);
    else location.reload();
  }

  askAgainSoon() {
    setTimeout(() => this.askAgain(), wasReloaded ? GATE_LAG_MS - performance.now() : 0);
  }

  /** Going back, unlike a link, has the browser bring back what was typed. */
  #goBack() {
    if (history.length > 1) history.back();
    else location.replace(this.#returnTo ?? "/");
  }

  get #leadsElsewhere() {
    return Boolean(this.#returnTo) && !this.#form;
  }

  get #destination() {
    return this.#leadsElsewhere ? this.#returnTo + location.hash : location.href;
  }

  /** Makes the links keep the URL's fragment. Without scripts they work, but lose it. */
  #wireLinks() {
    this.#view.find("new-tab")?.setAttribute("href", this.#destination);
    this.#onClick("to-form", () => this.#goBack());
    for (const id of ["rejoin", "retry"]) this.#onClick(id, () => this.askAgain());
  }

  /**
   * @param {string} id
   * @param {() => void} action
   */
  #onClick(id, action) {
    this.#view.find(id)?.addEventListener("click", (click) => {
      click.preventDefault();
      action();
    });
  }
}
