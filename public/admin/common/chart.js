/** A uPlot line chart over time, which fits its box and takes its colours from the stylesheet. */

import uPlot from "uplot";
import { h } from "./dom.js";
import { formatTime } from "./format.js";

/**
 * @typedef {object} ChartSpec
 * @property {string} title
 * @property {(value: number) => string} format
 * @property {number[]} [steps] The distances between grid lines to choose from.
 */

const HEIGHT = 170;
const FONT = "12px system-ui, sans-serif";
const LINE_COLOURS = ["--moving", "--held"];
const WHOLE_STEPS = [1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7].flatMap((n) => [n, 2 * n, 5 * n]);
const DAY_SECONDS = 86_400;

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const calendar = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

/** Returns a getter of a CSS colour. uPlot calls it at each draw, so it follows dark mode. */
const colour = (/** @type {string} */ name) => () =>
  getComputedStyle(document.documentElement).getPropertyValue(name);

/**
 * @param {ChartSpec} spec
 * @param {string[]} labels One for each line.
 * @param {AbortSignal} signal Ends the chart.
 */
export function chart(spec, labels, signal) {
  const element = h("figure", {}, h("figcaption", {}, spec.title));
  const plot = new uPlot(options(spec, labels), [[], ...labels.map(() => [])], element);

  const sizes = new ResizeObserver(() => {
    if (element.clientWidth > 0) plot.setSize({ width: element.clientWidth, height: HEIGHT });
  });
  sizes.observe(element);
  const scheme = matchMedia("(prefers-color-scheme: dark)");
  scheme.addEventListener("change", () => plot.redraw(), { signal });
  signal.addEventListener("abort", () => {
    sizes.disconnect();
    plot.destroy();
  });

  return { element, draw: (/** @type {uPlot.AlignedData} */ data) => plot.setData(data) };
}

/**
 * @param {ChartSpec} spec
 * @param {string[]} labels
 * @returns {uPlot.Options}
 */
function options({ format, steps = WHOLE_STEPS }, labels) {
  const axis = { stroke: colour("--muted"), font: FONT, ticks: { show: false } };
  return {
    width: 300,
    height: HEIGHT,
    padding: [10, 24, 0, 0],
    cursor: { y: false, drag: { x: false }, sync: { key: "history" } },
    scales: { y: { range: (_plot, _min, max) => [0, Math.max(max * 1.1, steps[0] * 2)] } },
    axes: [
      { ...axis, size: 28, gap: 8, space: 80, grid: { show: false }, values: timeLabels },
      {
        ...axis,
        size: 60,
        incrs: steps,
        grid: { stroke: colour("--line"), width: 1 },
        values: (_plot, splits) => splits.map(format),
      },
    ],
    series: [
      { label: "At", value: legendValue((seconds) => formatTime(seconds * 1000)) },
      ...labels.map((label, line) => ({
        label,
        width: 2,
        stroke: colour(LINE_COLOURS[line]),
        dash: line === 0 ? [] : [6, 4],
        points: { show: true, filter: lonePoints, size: 6, fill: colour(LINE_COLOURS[line]) },
        value: legendValue(format),
      })),
    ],
  };
}

/** @type {uPlot.Axis.DynamicValues} */
function timeLabels(_plot, splits, _axis, _space, step) {
  return splits.map((seconds) => (step < DAY_SECONDS ? clock : calendar).format(seconds * 1000));
}

/**
 * The value under the cursor, or else the latest.
 * @param {(value: number) => string} format
 * @returns {uPlot.Series.Value}
 */
function legendValue(format) {
  return (plot, pointed, line, index) => {
    const value = index === null ? plot.data[line]?.at(-1) : pointed;
    return value == null ? "–" : format(value);
  };
}

/**
 * The values with no neighbour, which a line alone would not show.
 * @param {uPlot} plot
 * @param {number} line
 */
function lonePoints(plot, line) {
  const values = plot.data[line];
  const isSet = (/** @type {number} */ index) => values[index] != null;
  return [...values.keys()].filter(
    (index) => isSet(index) && !isSet(index - 1) && !isSet(index + 1),
  );
}
