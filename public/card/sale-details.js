/** Shows a sale's details from a standing: the countdown, the times, the order and the stock. */

import { forIntl } from "../shared/intl.js";

/** @import { Standing } from "../client/standing.js" */
/** @import { View } from "./view.js" */

const TIMES = /** @type {const} */ (["preQueueAt", "drawAt", "opensAt"]);

export class SaleDetails {
  #view;
  #localTime;
  #twoDigits;
  /**
   * When the sale opens, by `performance.now()`, because the visitor's own clock may be wrong.
   * @type {number | undefined}
   */
  #opening;

  /** @param {View} view */
  constructor(view) {
    this.#view = view;
    // Use the visitor's region for times: en-GB and en-US share their wording, but not formats.
    const regional = navigator.languages
      .map(forIntl)
      .find((tag) => writingOf(tag) === writingOf(view.lang));
    const { numberingSystem } = view.numbers.resolvedOptions();
    this.#twoDigits = new Intl.NumberFormat(view.lang, { minimumIntegerDigits: 2 });
    this.#localTime = new Intl.DateTimeFormat(regional ?? view.lang, {
      numberingSystem,
      month: "short",
      day: "numeric",
      hour: "numeric",
      minute: "2-digit",
      timeZoneName: "short",
    });
  }

  /**
   * @param {Standing} standing
   * @param {number} receivedAt On the clock of `performance.now()`.
   */
  show(standing, receivedAt) {
    const view = this.#view;
    const { opensAt, serverTime, stock } = standing;
    this.#opening = opensAt ? receivedAt + Date.parse(opensAt) - Date.parse(serverTime) : undefined;
    view.reveal("opening", Boolean(opensAt));
    for (const name of TIMES) {
      const time = standing[name];
      view.setText(name, time ? this.#localTime.format(new Date(time)) : "");
      view.reveal(`${name}-row`, Boolean(time));
    }
    const code = standing.codeRequired ? view.say("code.ahead") : "";
    view.setText("draw", `${code} ${describeOrder(view, standing)}`.trim());
    view.reveal("sign-in", Boolean(standing.guest));
    view.setText("stock", stock ? view.count("stock", { stock }) : "");
  }

  /** @param {number} now */
  paint(now) {
    if (this.#opening === undefined) return;
    const seconds = Math.max(0, Math.ceil((this.#opening - now) / 1000));
    const days = Math.floor(seconds / 86_400);
    const parts = [Math.floor(seconds / 3600) % 24, Math.floor(seconds / 60) % 60, seconds % 60];
    const shown = parts.slice(seconds < 3600 ? 1 : 0);
    const clock = shown.map((part) => this.#twoDigits.format(part)).join(":");
    const text = days ? this.#view.count("countdown.days", { days }, { clock }) : clock;
    this.#view.setText("countdown", text);
  }
}

/**
 * Returns a tag's language and script, so that zh-TW and zh-Hant come to the same.
 * @param {string} tag
 */
function writingOf(tag) {
  const { language, script } = new Intl.Locale(tag).maximize();
  return `${language}-${script}`;
}

/**
 * @param {View} view
 * @param {Standing} standing
 */
function describeOrder(view, { ranked, rank, lostRank, guest, drawAt, afterDraw, number, place }) {
  if (rank) return view.say("ranked.member", { rank });
  if (lostRank) return view.say(lostRank === "late" ? "ranked.late" : "ranked.used");
  if (guest) return view.say("ranked.guest");
  if (ranked) return view.say("ranked");
  if (afterDraw) return view.say("draw.missed");
  // Leave the digits ungrouped, so that they can be pasted into a check of the draw.
  if (number && place) return view.say("draw.made", { number, place });
  if (!drawAt) return "";
  return number ? view.say("draw.entered", { number }) : view.say("draw.ahead");
}
