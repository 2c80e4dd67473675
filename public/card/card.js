/** Shows a visitor's standing, and keeps its figures moving between one standing and the next. */

import { SaleDetails } from "./sale-details.js";
import { Figures } from "./figures.js";

/** @import { Standing } from "../client/standing.js" */
/** @import { Memory } from "./memory.js" */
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
  #memory;
  #admittedReason;
  /** @type {Figures | undefined} */
  #figures;
  /** @type {{ position: number, at: number } | undefined} */
  #announced;

  /**
   * @param {View} view
   * @param {Memory} memory
   * @param {{ admittedReason?: string }} options Selects the wording for a visitor who is in.
   */
  constructor(view, memory, { admittedReason = "" }) {
    this.#view = view;
    this.#details = new SaleDetails(view);
    this.#memory = memory;
    this.#admittedReason = admittedReason;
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
    // A closing or a sweep may be undone, and the place comes back with that.
    if (last && !last.checkAgainMs && !last.off) this.#memory.forgetPlace();
    return last;
  }

  /**
   * @param {Standing} standing
   * @param {number} [receivedAt] By `performance.now()`.
   */
  show(standing, receivedAt = performance.now()) {
    const state = stateOf(standing);
    this.#view.showState(state, state === "admitted" ? this.#admittedReason : reasonOf(standing));
    this.#view.setText("message", standing.message ?? "");
    this.#view.setText("reference", standing.reference ?? "");
    this.#view.reveal("reference-row", Boolean(standing.reference));
    this.#details.show(standing, receivedAt);
    if (standing.position !== undefined) {
      const now = performance.now();
      const position = this.#memory.notePosition(standing.position, standing.revision);
      this.#announced ??= { position, at: now };
      this.#figures ??= new Figures({ ...standing, position }, now);
      this.#figures.update({ ...standing, position }, now);
    }
    this.#paint();
  }

  #paint() {
    if (document.hidden) return;
    const view = this.#view;
    const now = performance.now();
    this.#details.paint(now);
    if (!this.#figures || !this.#announced) return;
    const { position, progress, etaMs } = this.#figures.at(now, this.#memory.values.start ?? 0);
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
function reasonOf({ status, reason, stock, paused }) {
  if (reason) return reason;
  if (stock === 0) return "soldOut";
  // Someone who has a position is shown a pause as a state of its own.
  return paused && status !== "QUEUED" ? "paused" : "";
}

/**
 * @param {View} view
 * @param {number | null} etaMs
 */
function describeEta(view, etaMs) {
  if (etaMs === null) return view.say("eta.unknown");
  const seconds = Math.max(5, Math.ceil(etaMs / 5_000) * 5);
  if (seconds < 60) return view.count("eta.seconds", { seconds });
  const minutes = Math.ceil(etaMs / 60_000);
  if (minutes < 60) return view.count("eta.minutes", { minutes });
  return view.count("eta.hours", { hours: Math.floor(minutes / 60), minutes: minutes % 60 });
}
