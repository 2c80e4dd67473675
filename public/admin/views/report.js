/** The report of a sale, as a page that prints. */

import { downloadButton } from "../actions/files.js";
import { call } from "../common/api.js";
import { h, panel, table } from "../common/dom.js";
import { ZONE, formatCount, formatTime, formatWait } from "../common/format.js";
import { refusalsTable } from "../panels/activity.js";
import { auditRow } from "../panels/audit-list.js";

const ESTIMATES =
  "* An estimate. Waits run from joining to going in, and are right to a few per cent. Someone who gave up may " +
  "yet come back. The origin’s figures and the refusals can miss a few requests.";

/** @param {string} id */
export async function reportView(id) {
  const path = `/events/${id}/report`;
  const report = await call("GET", path);
  const refusals = refusalsTable(Object.entries(report.refusals));
  refusals.caption?.append(" *");
  const cut = report.timelineCut
    ? "Only the latest 1,000 are here. The audit log has them all."
    : "";
  return [
    h("a", { class: "back", href: `#/events/${id}` }, id),
    h(
      "div",
      { class: "bar" },
      h("h1", { dir: "auto" }, `Report: ${report.title || id}`),
      h(
        "div",
        { class: "tools" },
        downloadButton(`${id}-report.csv`, () => path),
        h("button", { class: "primary", onclick: () => print() }, "Print"),
      ),
    ),
    h(
      "p",
      { class: "hint" },
      `From ${formatTime(report.from)} to ${formatTime(report.to)}, in ${ZONE}.`,
    ),
    h(
      "div",
      { class: "card figures" },
      visitors(report),
      waits(report.waitMs),
      peaks(report.peaks),
      origin(report.origin),
      refusals,
    ),
    h("p", { class: "hint" }, ESTIMATES),
    panel(
      { title: "Timeline" },
      h("p", { class: "hint" }, cut),
      h(
        "ul",
        { class: "rows" },
        ...report.timeline.map((/** @type {any} */ entry) => auditRow(entry)),
      ),
    ),
  ];
}

/** @param {Record<string, number>} counts */
function visitors({ joined, admitted, gaveUp, waiting, forks, visits }) {
  const rows = {
    ...(visits !== undefined && { "Came in without a queue *": visits }),
    Joined: joined,
    "Went in": admitted,
    "Gave up *": gaveUp,
    "Still waiting": waiting,
    "Sessions copied": forks,
  };
  return table(
    "Visitors",
    Object.entries(rows).map(([label, count]) => [label, formatCount(count)]),
  );
}

/** @param {Record<string, number | null>} waitMs */
function waits({ p50, p90, p99, max }) {
  const rows = { "Half waited up to": p50, "90% up to": p90, "99% up to": p99, "The longest": max };
  return table(
    "Waits *",
    Object.entries(rows).map(([label, ms]) => [label, ms === null ? "–" : formatWait(ms / 1000)]),
  );
}

/** @param {Record<string, {count: number, time: string | null}>} highest */
function peaks({ waiting, active, joinsPerMinute, admissionsPerMinute }) {
  const rows = {
    Waiting: waiting,
    Sessions: active,
    "Joins a minute": joinsPerMinute,
    "Admissions a minute": admissionsPerMinute,
  };
  return table(
    "Peaks",
    Object.entries(rows).map(([label, { count, time }]) => [
      time ? `${label}, ${formatTime(time)}` : label,
      formatCount(count),
    ]),
  );
}

/** @param {Record<string, number>} health */
function origin({ responses, errors, meanMs, slowedMinutes, lowestRatePerMinute }) {
  return table("Origin *", [
    ["Responses", formatCount(responses)],
    ["Failed", formatCount(errors)],
    ["Mean response time", responses ? `${formatCount(meanMs)} ms` : "–"],
    ["Minutes slowed by pacing", formatCount(slowedMinutes)],
    ...(slowedMinutes ? [["Lowest rate per minute", formatCount(lowestRatePerMinute)]] : []),
  ]);
}
