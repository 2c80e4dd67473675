/** Shows a visitor's standing, and keeps its figures moving between one standing and the next. */

import { SaleDetails } from "./sale-details.js";
import { Forecast } from "./forecast.js";

/** @import { Standing } from "../client/standing.js" */
/** @import { View } from "./view.js" */

/** How often to repaint: enough for the number to roll, without draining a phone's battery. */
const PAINT_MS = 100;
/** With reduced motion, repaint only as often as the countdown needs. */
const REDUCED_MOTION_PAINT_MS = 1_000;
/** A screen reader hears the position when it has halved, and no more often than this. */
const MIN_ANNOUNCEMENT_GAP_MS = 30_000;

/** Displays one wait, from its first standing to its last. */
export class Card {
  #view;
  #details;
  #startKey;
  /** @type {Forecast | undefined} */
  #forecast;
  /** @type {{ position: number, at: number } | undefined} */
  #announced;

  /**
   * @param {View} view
   * @param {string} event
   */
  constructor(view, event) {
    this.#view = view;
    this.#details = new SaleDetails(view);
    this.#startKey = `anteroom start ${event}`;
  }

  /**
   * Paints until the wait has settled.
   * @param {Promise<Standing | null>} wait
   */
  async animate(wait) {
    const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const painter = setInterval(
      () => this.#paint(),
      reducedMotion ? REDUCED_MOTION_PAINT_MS : PAINT_MS,
    );
    const last = await wait.finally(() => clearInterval(painter));
    if (last) this.forgetStart();
    return last;
  }

  /**
   * @param {Standing} standing
   * @param {{ receivedAt?: number, reason?: string }} [options] `reason` overrides the standing's.
   */
  show(standing, { receivedAt = performance.now(), reason = reasonOf(standing) } = {}) {
    this.#view.showState(stateOf(standing), reason);
    this.#view.setText("message", standing.message ?? "");
    this.#details.show(standing, receivedAt);
    if (standing.position !== undefined) {
      const now = performance.now();
      this.#announced ??= { position: standing.position, at: now };
      this.#forecast ??= new Forecast(standing, now, this.#recallStart());
      this.#forecast.update(standing, now);
      this.#rememberStart(this.#forecast.start);
    }
    this.#paint();
  }

  /** Empties the progress bar for the visitor's next place. */
  forgetStart() {
    this.#rememberStart(0);
  }

  #paint() {
    if (document.hidden) return;
    const view = this.#view;
    const now = performance.now();
    this.#details.paint(now);
    if (!this.#forecast || !this.#announced) return;
    const { position, progress, etaMs } = this.#forecast.advance(now);
    const figures = { position: view.numbers.format(position), eta: describeEta(view, etaMs) };
    view.setText("position", figures.position);
    view.setText("eta", figures.eta);
    const bar = view.find("progress");
    bar?.style.setProperty("--progress", progress.toFixed(4));
    // Round down to tens, because some screen readers beep at each change.
    bar?.setAttribute("aria-valuenow", String(Math.floor(progress * 10) * 10));

    const halved = position <= this.#announced.position / 2;
    if (halved && now - this.#announced.at >= MIN_ANNOUNCEMENT_GAP_MS) {
      this.#announced = { position, at: now };
      view.setText("announcer", view.say("announce.position", figures));
    }
  }

  /** Reads the stored first position, which keeps the progress bar from emptying on a reload. */
  #recallStart() {
    try {
      return Number(sessionStorage.getItem(this.#startKey)) || 0;
    } catch {
      return 0;
    }
  }

  /** @param {number} position */
  #rememberStart(position) {
    try {
      sessionStorage.setItem(this.#startKey, String(position));
    } catch {
      // Storage is blocked, so a reload will start the bar afresh.
    }
  }
}

/** @param {Standing} standing */
export function stateOf({ status, off, paused }) {
  if (status === "ADMITTED" || off) return "admitted";
  if (status === "EXPIRED") return "expired";
  if (status === "CLOSED") return "closed";
  if (status === "SCHEDULED") return "scheduled";
  if (status === "PREQUEUE") return "prequeue";
  return paused ? "paused" : "queued";
}

/** @param {Standing} standing */
function reasonOf({ reason, stock }) {
  return reason ?? (stock === 0 ? "soldOut" : "");
}

/**
 * @param {View} view
 * @param {number | null} etaMs
 */
function describeEta(view, etaMs) {
  if (etaMs === null) return view.say("eta.unknown");
  const seconds = Math.max(5, Math.ceil(etaMs / 5_000) * 5);
  if (seconds < 60) return view.say("eta.seconds", { seconds });
  const minutes = Math.ceil(etaMs / 60_000);
  if (minutes < 60) return view.say("eta.minutes", { minutes });
  return view.say("eta.hours", { hours: Math.floor(minutes / 60), minutes: minutes % 60 });
}
