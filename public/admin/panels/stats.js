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
 * @param {import("../common/live-event.js").LiveItem} item
 * @param {string[]} [shown]
 */
export function statsPanel(item, shown = Object.keys(TILES)) {
  const tiles = shown.map((stat) => {
    const figure = h("dd", { "data-stat": stat }, "–");
    item.stats.watch((stats) => setText(figure, formatCount(stats[stat])));
    return h("div", { class: "card" }, h("dt", {}, TILES[stat]), figure);
  });
  return h("dl", { class: "tiles wide" }, ...tiles);
}
