/** Shows a sale's details from a standing: the countdown, the times, the order and the stock. */

/** @import { Standing } from "../client/standing.js" */
/** @import { View } from "./view.js" */

const TIMES = /** @type {const} */ (["preQueueAt", "drawAt", "opensAt"]);

export class SaleDetails {
  #view;
  #localTime;
  /**
   * When the sale opens, by `performance.now()`, because the visitor's own clock may be wrong.
   * @type {number | undefined}
   */
  #opening;

  /** @param {View} view */
  constructor(view) {
    this.#view = view;
    // Use the visitor's region for times: en-GB and en-US share their wording, but not formats.
    const regional = navigator.languages.find((tag) => tag.split("-")[0] === view.lang);
    this.#localTime = new Intl.DateTimeFormat(regional ?? view.lang, {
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
    view.setText("stock", stock ? view.say("stock", { stock: view.numbers.format(stock) }) : "");
  }

  /** @param {number} now */
  paint(now) {
    if (this.#opening === undefined) return;
    this.#view.setText("countdown", describeCountdown(this.#view, this.#opening - now));
  }
}

/**
 * @param {View} view
 * @param {number} leftMs
 */
function describeCountdown(view, leftMs) {
  const seconds = Math.max(0, Math.ceil(leftMs / 1000));
  const days = Math.floor(seconds / 86_400);
  const clock = new Date(seconds * 1000).toISOString().slice(seconds < 3600 ? 14 : 11, 19);
  return days ? view.say("countdown.days", { days, clock }) : clock;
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
