/** The event's counts, as tiles. */

import { h, setText } from "../common/dom.js";
import { formatCount } from "../common/format.js";

const TILES = {
  waiting: "Waiting",
  active: "Active",
  joined: "Joined",
  admitted: "Admitted",
  gaveUp: "Gave up",
  held: "Connections",
};

/** @param {import("../common/live-event.js").LiveEvent} event */
export function statsPanel(event) {
  const tiles = Object.entries(TILES).map(([stat, label]) => {
    const figure = h("dd", { "data-stat": stat }, "–");
    event.stats.watch((stats) => setText(figure, formatCount(stats[stat])));
    return h("div", { class: "card" }, h("dt", {}, label), figure);
  });
  return h("dl", { class: "tiles wide" }, ...tiles);
}
