/**
 * Decides what becomes of a request that has met the queue. The gate has not forwarded such a request,
 * so it is safe to send it again.
 */

import { REPEAT_PAUSES_MS } from "../shared/backoff.js";
import { showQueue } from "./dialog.js";

/** The gate's header, whose value is written as a query. */
export const ADVICE = "Anteroom-Queue";

/** What shows that the shopper has asked for something. Typing and scrolling do not. */
const GESTURES = ["click", "submit", "change", "keydown"];

/**
 * A request counts as the shopper's own if it starts this soon after a gesture. An order may have to wait
 * for a payment provider first.
 */
const READ_WITHIN_MS = 1_000;
const WRITE_WITHIN_MS = 10_000;

/**
 * What the page is to be given: the last answer, or a network error.
 * @typedef {"answer" | "failure"} Verdict
 */

/** @typedef {ReturnType<Holder["begin"]>} Attempt */

export class Holder {
  #gestureAt = -Infinity;
  #lastWriteEndedAt = -Infinity;
  #onNewSession;
  /** The dialog that is open, which resolves with whether the shopper got in. @type {Promise<boolean> | undefined} */
  #wait;
  #lastWrite = Promise.resolve();

  /** @param {() => void} onNewSession */
  constructor(onNewSession) {
    this.#onNewSession = onNewSession;
    /** @param {Event} event */
    const note = (event) => {
      const isTyping = event instanceof KeyboardEvent && event.key !== "Enter";
      if (event.isTrusted && !isTyping && !this.#wait) this.#gestureAt = performance.now();
    };
    for (const type of GESTURES) addEventListener(type, note, { capture: true, passive: true });
  }

  /**
   * Notes what is known of a request as it starts.
   * @param {string} method
   */
  begin(method) {
    const isWrite = !["GET", "HEAD"].includes(method.toUpperCase());
    // A click in a payment provider's frame sends this page no event.
    const isInFrame =
      document.activeElement instanceof HTMLIFrameElement && navigator.userActivation?.isActive;
    const sinceGesture = performance.now() - this.#gestureAt;
    const isWanted = isInFrame || sinceGesture < (isWrite ? WRITE_WITHIN_MS : READ_WITHIN_MS);
    return { isWrite, isWanted, followsWrite: this.#gestureAt < this.#lastWriteEndedAt };
  }

  /**
   * Notes that a request has been answered, and not by a refusal of the gate's.
   * @param {Attempt} attempt
   * @param {boolean} wasRedirected It may have been through the door, and have started a session.
   */
  end({ isWrite, isWanted }, wasRedirected) {
    if (isWrite && isWanted) this.#lastWriteEndedAt = performance.now();
    if (wasRedirected) this.#onNewSession();
  }

  /**
   * Shows the queue for a request that the gate has refused, and repeats the request on admission.
   * @param {Attempt} attempt
   * @param {string} header The gate's advice.
   * @param {(read?: string) => Promise<string | null>} repeat Sends it again, or with `read` sends a GET for that
   *   URL in its place. It resolves with any new advice.
   * @returns {Promise<Verdict>}
   */
  async hold(attempt, header, repeat) {
    const advice = new URLSearchParams(header);
    const [event, isOver] = [advice.get("event"), advice.has("over")];
    // The origin has carried such a write out. The gate has refused only the page to which that redirects.
    const read = (attempt.isWrite && advice.get("read")) || undefined;
    const isWrite = attempt.isWrite && !read;
    // What a page fetches by itself after an order must not cover the thanks with a dialog.
    const mayShow = event && attempt.isWanted && !(isOver && (attempt.followsWrite || read));
    const mayGoOn = mayShow && (await this.#waitFor(event, { isOver, isUnsent: !read && !isOver }));
    // After an order, a write may be that order again.
    if (!mayGoOn || (isOver && isWrite)) return verdictOn(header);

    const send = () => persist(() => repeat(read), header);
    const next = (await (isWrite ? this.#inTurn(send) : send())) ?? "";
    // An event that finishes during the wait may hand the page over to another.
    const nextEvent = new URLSearchParams(next).get("event");
    return nextEvent && nextEvent !== event ? this.hold(attempt, next, repeat) : verdictOn(next);
  }

  /**
   * Sends held writes one after another, so that the gate can stop the second of two orders. Over HTTPS that holds
   * across tabs too.
   * @param {() => Promise<string | null>} send
   */
  #inTurn(send) {
    const sent = this.#lastWrite.then(
      () => navigator.locks?.request("anteroom-write", send) ?? send(),
    );
    this.#lastWrite = sent.then(ignore, ignore);
    return sent;
  }

  /** @param {Parameters<typeof showQueue>} args */
  #waitFor(...args) {
    return (this.#wait ??= showQueue(...args).finally(() => {
      this.#wait = undefined;
      // If they have closed it, the page's own retries must not open it again.
      this.#gestureAt = -Infinity;
      this.#onNewSession();
    }));
  }
}

/**
 * Repeats a request for as long as the gate gives the same advice, and returns its last.
 * @param {() => Promise<string | null>} repeat
 * @param {string} header
 */
async function persist(repeat, header) {
  for (const pauseMs of REPEAT_PAUSES_MS) {
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
    const next = await repeat();
    if (next !== header) return next;
  }
  return header;
}

/**
 * An answer that `leaves` would make the page's framework go to the queue, which the shopper has not asked for.
 * @param {string} header
 * @returns {Verdict}
 */
function verdictOn(header) {
  return new URLSearchParams(header).has("leaves") ? "failure" : "answer";
}

function ignore() {}
