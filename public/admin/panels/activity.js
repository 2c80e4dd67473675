/** What was refused and what was changed, over the span of the history. */

import { h, panel } from "../common/dom.js";
import { formatCount, formatTime, withLocalTimes } from "../common/format.js";

/** @typedef {import("../common/live-event.js").Minute} Minute */

/** How many changes are listed. The CSV has them all. */
const MAX_CHANGES = 10;

/** @param {import("../common/live-event.js").LiveEvent} event */
export function activityPanel(event) {
  const body = h("div", { class: "activity" });
  event.history.watch((history) => {
    body.replaceChildren(table("Refusals", refusals(history)), table("Changes", changes(history)));
  });
  return panel({ title: "Activity" }, body);
}

/** @param {Minute[]} history */
function refusals(history) {
  /** @type {Map<string, number>} */
  const totals = new Map();
  for (const [code, count] of history.flatMap((minute) => Object.entries(minute.refusals))) {
    totals.set(code, (totals.get(code) ?? 0) + count);
  }
  return [...totals].sort((a, b) => b[1] - a[1]).map(([code, total]) => [code, formatCount(total)]);
}

/** @param {Minute[]} history */
function changes(history) {
  const rows = history.flatMap(({ time, changes }) =>
    Object.entries(changes).map(([name, value]) => {
      const text = typeof value === "string" ? value : JSON.stringify(value);
      return [`${name}: ${withLocalTimes(text)}`, formatTime(time)];
    }),
  );
  return rows.slice(-MAX_CHANGES).reverse();
}

/**
 * @param {string} caption
 * @param {string[][]} rows
 */
function table(caption, rows) {
  const lines = rows.length > 0 ? rows : [["None in this span", ""]];
  return h(
    "table",
    {},
    h("caption", {}, caption),
    ...lines.map((cells) => h("tr", {}, ...cells.map((cell) => h("td", {}, cell)))),
  );
}
