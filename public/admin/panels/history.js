/** The event's history by the minute, as charts and as a CSV file. */

import { errorLine } from "../actions/feedback.js";
import { downloadButton } from "../actions/files.js";
import { chart } from "../common/chart.js";
import { h, panel, select, setText } from "../common/dom.js";
import { formatCount, formatWait } from "../common/format.js";

/**
 * @typedef {import("../actions/live-event.js").LiveEvent} LiveEvent
 * @typedef {Omit<import("../actions/live-event.js").Minute, "time" | "refusals" | "changes">} MinuteFigures
 */

const MINUTE_MS = 60_000;
const SPANS = { 15: "15 minutes", 60: "1 hour", 360: "6 hours", 1440: "24 hours", 10080: "7 days" };

/** @type {(import("../common/chart.js").ChartSpec & {lines: Record<string, keyof MinuteFigures>})[]} */
const CHARTS = [
  { title: "Waiting", lines: { Waiting: "waiting" }, format: formatCount },
  { title: "Active sessions", lines: { Active: "active" }, format: formatCount },
  {
    title: "Admissions per minute",
    lines: { Admitted: "admitted", Joined: "joined" },
    format: formatCount,
  },
  {
    title: "Wait of those admitted",
    lines: { Mean: "waitMeanMs", Longest: "waitMaxMs" },
    format: (ms) => formatWait(ms / 1000),
    steps: [1, 2, 5, 10, 30, 120, 300, 600, 1800, 7200, 21_600, 86_400, 604_800].map(
      (s) => s * 1000,
    ),
  },
  {
    title: "Origin’s responses per minute",
    lines: { All: "originResponses", Failed: "originErrors" },
    format: formatCount,
  },
  {
    title: "Origin’s mean response time",
    lines: { Mean: "originMeanMs" },
    format: (ms) => `${formatCount(ms)} ms`,
  },
];

/** @param {LiveEvent} event */
export function historyPanel(event) {
  const span = select(SPANS, { "aria-label": "Span of history" });
  span.value = String(event.minutes);
  span.addEventListener("change", () => {
    event.minutes = Number(span.value);
    event.history.refresh();
  });

  const charts = CHARTS.map((spec) => ({
    ...chart(spec, Object.keys(spec.lines), event.signal),
    columns: Object.values(spec.lines),
  }));
  event.history.watch((history) => {
    const rows = everyMinute(history, event.minutes);
    const seconds = rows.map(({ at }) => at / 1000);
    for (const { draw, columns } of charts) {
      draw([seconds, ...columns.map((column) => rows.map((row) => row[column] ?? null))]);
    }
  });
  const error = errorLine();
  event.history.watchFailure((failure) => setText(error, failure));

  const download = downloadButton(`${event.id}-history.csv`, () => event.historyPath);
  return panel(
    { title: "History", tools: [span, download], wide: true },
    error,
    h("div", { class: "charts" }, ...charts.map(({ element }) => element)),
  );
}

/**
 * Puts back the minutes that the API leaves out, in which nobody came or went.
 * @param {import("../actions/live-event.js").Minute[]} history
 * @param {number} span
 */
function everyMinute(history, span) {
  const known = new Map(history.map((minute) => [Date.parse(minute.time), minute]));
  const last = Math.max(Date.now() - (Date.now() % MINUTE_MS), ...known.keys());
  /** @type {(Partial<MinuteFigures> & {at: number})[]} */
  const rows = [];
  for (let at = last - (span - 1) * MINUTE_MS; at <= last; at += MINUTE_MS) {
    const { waiting, active } = rows.at(-1) ?? {};
    rows.push({
      at,
      waiting,
      active,
      joined: 0,
      admitted: 0,
      originResponses: 0,
      originErrors: 0,
      ...known.get(at),
    });
  }
  return rows;
}
