/** An event's or a pool's counts, as tiles. */

import { h, setText } from "../common/dom.js";
import { formatCount } from "../common/format.js";

/** @type {Record<string, string>} */
const TILES = {
  waiting: "Waiting",
  active: "Active",
  joined: "Joined",
  admitted: "Admitted",
  gaveUp: "Gave up",
  held: "Connections",
};

/**
 * @param {import("../actions/live-event.js").LiveItem} item
 * @param {string[]} [shown]
 */
export function statsPanel(item, shown = Object.keys(TILES)) {
  const tiles = shown.map((stat) => {
    const figure = h("dd", { "data-stat": stat }, "–");
    item.stats.watch((stats) => setText(figure, formatCount(stats[stat])));
    const limit = stat === "active" ? capOf(item) : "";
    return h("div", { class: "card" }, h("dt", {}, TILES[stat]), figure, limit);
  });
  return h("dl", { class: "tiles wide" }, ...tiles);
}

/** @param {import("../actions/live-event.js").LiveItem} item */
function capOf(item) {
  const cap = h("dd", { class: "cap" });
  // The pool's cap has a feed of its own, and the counts come often enough to show it.
  for (const feed of [item.settings, item.stats])
    feed.watch(() => {
      const { maxActive, poolCap } = item.inForce;
      const ofPool = poolCap ? `of ${formatCount(poolCap)} in its pool` : "no cap";
      setText(cap, maxActive ? `of ${formatCount(maxActive)}` : ofPool);
    });
  return cap;
}
