// Turns measurements into Markdown. Results go to stdout, and progress to stderr.

/** @param {string} message */
export const progress = (message) => console.error(`anteroom: ${message}`);

/**
 * @param {string[]} headings
 * @param {(string | number)[][]} rows Numbers are rounded to whole ones.
 */
export function table(headings, rows) {
  const cell = (/** @type {string | number} */ value) =>
    typeof value === "number" ? figure(value) : value;
  return [headings, headings.map(() => "---"), ...rows]
    .map((row) => `| ${row.map(cell).join(" | ")} |`)
    .join("\n");
}

/** @param {number} value */
export function figure(value, digits = 0) {
  const format = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return Number.isFinite(value) ? value.toLocaleString("en", format) : "n/a";
}

/** @param {number} share */
export const percent = (share) => `${figure(100 * share)}%`;

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @param {number[]} values */
export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/**
 * The least value that `share` of the values do not exceed.
 * @param {number[]} values
 * @param {number} share
 */
export function quantile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil(share * values.length) - 1)] ?? NaN;
}
