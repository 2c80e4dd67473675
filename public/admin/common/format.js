/** Writes numbers and times as the operator's browser does, in the operator's zone. */

export const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

const INSTANT = /\d{4}-\d\d-\d\dT[\d:.]+Z/g;
const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const formatCount = new Intl.NumberFormat().format;

/** @param {string | number} instant */
export function formatTime(instant) {
  return dates.format(new Date(instant));
}

/** @param {string} instant To the second. */
export function formatInstant(instant) {
  return new Date(instant).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
}

/** @param {string} text May name instants in UTC, as the API's errors do. */
export function withLocalTimes(text) {
  return text.replace(INSTANT, formatTime);
}

/** @param {number} seconds */
export function formatWait(seconds) {
  const rounded = (/** @type {number} */ value) => formatCount(Math.round(value * 10) / 10);
  if (seconds < 120) return `${rounded(seconds < 10 ? seconds : Math.round(seconds))} s`;
  return seconds < 7200 ? `${rounded(seconds / 60)} min` : `${rounded(seconds / 3600)} h`;
}

/**
 * An instant as the value of a `datetime-local` input.
 * @param {string} instant
 */
export function toWallClock(instant) {
  const date = new Date(instant);
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, "0000-00-00T00:00:00".length);
}

/**
 * A count and its noun, as in "1 viewer" and "2 viewers".
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}
