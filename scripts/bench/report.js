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

/**
 * Writes the median of the values, and then their quartiles in brackets.
 * @param {number[]} values
 */
export function withQuartiles(values, digits = 0, unit = "") {
  const [low, high] = [0.25, 0.75].map((share) => figure(quantile(values, share), digits));
  return `${figure(median(values), digits)}${unit} (${low}–${high})`;
}

/** @param {number[]} ratios */
export const spread = (ratios) => withQuartiles(ratios, 2, "×");

/**
 * Divides each round's figure by another side's in the same round, so that the machine's drift cancels.
 * @param {number[]} values
 * @param {number[]} others
 */
export const ratio = (values, others) => spread(values.map((value, nth) => value / others[nth]));
