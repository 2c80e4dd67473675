/** Shows what a standing says of a scheduled drop: the countdown, the times, the draw, the stock. */

import { element, numbers, say, setText } from "./view.js";

/** @import { Standing } from "./client.js" */

const TIMES = /** @type {const} */ (["preQueueAt", "drawAt", "opensAt"]);

const localTime = new Intl.DateTimeFormat(document.documentElement.lang, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
  timeZoneName: "short",
});

/**
 * The opening, on the clock of `performance.now()`. The visitor's own clock may be wrong.
 * @type {number | undefined}
 */
let opening;

/**
 * @param {Standing} standing
 * @param {number} receivedAt On the clock of `performance.now()`.
 */
export function showDrop(standing, receivedAt) {
  const { opensAt, serverTime, stock } = standing;
  opening = opensAt ? receivedAt + Date.parse(opensAt) - Date.parse(serverTime) : undefined;
  element("opening").hidden = !opensAt;
  for (const name of TIMES) {
    const time = standing[name];
    setText(name, time ? localTime.format(new Date(time)) : "");
    element(`${name}-row`).hidden = !time;
  }
  setText("draw", describeDraw(standing));
  setText("stock", stock ? say("stock", { stock: numbers.format(stock) }) : "");
}

/** @param {number} now */
export function paintCountdown(now) {
  if (opening !== undefined) setText("countdown", describeCountdown(opening - now));
}

/** @param {number} leftMs */
function describeCountdown(leftMs) {
  const seconds = Math.max(0, Math.ceil(leftMs / 1000));
  const days = Math.floor(seconds / 86_400);
  const clock = new Date(seconds * 1000).toISOString().slice(seconds < 3600 ? 14 : 11, 19);
  return days ? say("countdown.days", { days, clock }) : clock;
}

/** @param {Standing} standing */
function describeDraw({ drawAt, afterDraw, number, place }) {
  if (afterDraw) return say("draw.missed");
  // Digits alone, so that they can be pasted into a check of the draw.
  if (number && place) return say("draw.made", { number, place });
  if (!drawAt) return "";
  return number ? say("draw.entered", { number }) : say("draw.ahead");
}
