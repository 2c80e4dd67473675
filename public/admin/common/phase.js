/** Says in a word what an event is doing now, which its `state` alone does not. */

import { h } from "./dom.js";

/**
 * @param {import("./api.js").Settings} event
 * @returns {[label: string, tone: "moving" | "held" | "still"]}
 */
function phaseOf({ state, stock, onSoldOut, preQueueAt, opensAt, closesAt }) {
  const isAhead = (/** @type {string} */ time) => Date.now() < Date.parse(time);
  if (state === "off") return ["Gate off", "held"];
  if (state === "closed" || (closesAt && !isAhead(closesAt))) return ["Closed", "still"];
  if (stock === 0 && onSoldOut === "close") return ["Sold out", "still"];
  if (state === "paused") return ["Paused", "held"];
  if (stock === 0) return ["Waiting for stock", "held"];
  if (isAhead(preQueueAt)) return ["Scheduled", "still"];
  if (isAhead(opensAt)) return ["Pre-queue", "moving"];
  return ["Open", "moving"];
}

/** @param {import("./api.js").Settings} event */
export function phaseBadge(event) {
  const [label, tone] = phaseOf(event);
  return h("span", { class: `badge ${tone}` }, label);
}
