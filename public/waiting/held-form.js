/**
 * The form that a shopper sent while they had to wait.
 *
 * The page arrives as the answer to that form, so a browser would lose the form on the way back to
 * it, or send it again at a reload. This moves the form into the tab's history, under the URL of the
 * wait page. From then on the page can be reloaded and gone back to like any other.
 */

/** @import { View } from "../card/view.js" */

/** If the shopper has stopped the load that a press began, the button works again after this long. */
const LONGEST_SEND_MS = 30_000;

/** A form may hold a password, so it is not offered again for longer than this after it was sent. */
const KEPT_AFTER_SENDING_MS = 15 * 60_000;

export class HeldForm {
  /** Whether it is on its way to the shop. */
  isSending = false;
  #holder;

  /**
   * Returns null if the page holds no form, as when its URL has been opened in another tab.
   * @param {View} view
   */
  static on(view) {
    const holder = view.find("held");
    if (holder?.dataset.keptAt) {
      history.replaceState({ form: holder.innerHTML }, "", holder.dataset.keptAt);
    } else if (holder && history.state?.form && !isStale(history.state)) {
      holder.innerHTML = history.state.form;
    } else {
      if (holder) history.replaceState(null, "");
      return null;
    }
    return new HeldForm(holder);
  }

  /** @param {HTMLElement} holder */
  constructor(holder) {
    this.#holder = holder;
    this.offer(false);
    holder.addEventListener("submit", (submit) => this.#onSubmit(submit));
    // A page that the browser has kept in memory would still say what it said before the form went.
    addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  }

  /** The reason by which `admitted` is worded. */
  get reason() {
    return history.state?.sentAt ? "sent" : "held";
  }

  /**
   * Shows the form's button, or takes it away.
   * @param {boolean} isOffered
   */
  offer(isOffered) {
    this.#holder.hidden = !isOffered;
  }

  /** @param {Event} submit */
  #onSubmit(submit) {
    if (this.isSending) return submit.preventDefault();
    history.replaceState({ ...history.state, sentAt: Date.now() }, "");
    this.#setSending(true);
    setTimeout(() => this.#setSending(false), LONGEST_SEND_MS);
  }

  /** @param {boolean} isSending */
  #setSending(isSending) {
    this.isSending = isSending;
    this.#holder.setAttribute("aria-busy", String(isSending));
  }
}

/** @param {{ sentAt?: number }} kept */
function isStale({ sentAt = Infinity }) {
  return Date.now() - sentAt > KEPT_AFTER_SENDING_MS;
}
