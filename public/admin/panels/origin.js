/** How the origin is doing, and what that and the traffic have done to the door. */

import { h, panel, setText } from "../common/dom.js";
import { counted, formatCount, formatTime } from "../common/format.js";

/** @typedef {import("../actions/live-event.js").LiveEvent} LiveEvent */

/** The running minute alone may have only just begun. */
const RECENT_MS = 2 * 60_000;

const percent = new Intl.NumberFormat(undefined, { style: "percent", maximumFractionDigits: 1 });

/** @param {LiveEvent} event */
export function originPanel(event) {
  const [rate, peak, health] = [h("p", { role: "status" }), h("p"), h("p")];
  event.stats.watch(({ effectiveRatePerMinute = 0, slowedSince, atPeak, browsing = 0 }) => {
    const perMinute = `${formatCount(effectiveRatePerMinute)} a minute`;
    rate.className = slowedSince ? "error" : "";
    setText(
      rate,
      slowedSince
        ? `Pacing has lowered the rate since ${formatTime(slowedSince)}. It is now ${perMinute}.`
        : `The rate is ${perMinute}, ${event.inForce.pool ? "by its share of the pool" : "as set"}.`,
    );
    const walkedIn = `${formatCount(browsing)} came in without a queue and ${browsing === 1 ? "is" : "are"} browsing.`;
    peak.hidden = atPeak === undefined;
    setText(
      peak,
      `${atPeak ? "At a peak: newcomers queue." : "Quiet: nobody queues."} ${walkedIn}`,
    );
  });
  event.history.watch((history) => setText(health, describeHealth(history)));
  return panel({ title: "Origin", wide: true }, rate, peak, health);
}

/** @param {import("../actions/live-event.js").Minute[]} history */
function describeHealth(history) {
  let [responses, errors, totalMs] = [0, 0, 0];
  for (const minute of history.filter(({ time }) => Date.now() - Date.parse(time) < RECENT_MS)) {
    responses += minute.originResponses;
    errors += minute.originErrors;
    totalMs += (minute.originMeanMs ?? 0) * minute.originResponses;
  }
  if (responses === 0)
    return "No request for a guarded page has reached your shop in the last minute or two.";
  const [failed, meanMs] = [percent.format(errors / responses), Math.round(totalMs / responses)];
  return `Of its last ${counted(responses, "response")} ${failed} failed, and the mean took ${formatCount(meanMs)} ms.`;
}
