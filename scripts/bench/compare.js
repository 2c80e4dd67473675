// Measures Anteroom and its baselines in alternation, so that a machine's drift touches all alike.

import { figure, median, percent, progress, spread, sum, table } from "./report.js";
import { settings } from "./settings.js";
import { wrk } from "./wrk.js";

/** @typedef {import("./wrk.js").Load} Load */
/** @typedef {import("./wrk.js").Run} Run */
/** @typedef {{name: string, load: Load, target?: string}} Side */

/**
 * @param {Load} load Anteroom's.
 * @param {Side[]} baselines
 * @param {typeof wrk} [run] Takes the place of wrk on Anteroom's side, to observe its runs.
 */
export async function compare(load, baselines, run = wrk) {
  const { pairs, duration, warmUp } = settings;
  /** @type {Side[]} */
  const sides = [{ name: "Anteroom", load }, ...baselines];

  /** @param {number} seconds */
  async function round(seconds) {
    const runs = [await run(load, { seconds })];
    for (const baseline of baselines) runs.push(await wrk(baseline.load, { seconds }));
    progress(sides.map(({ name }, side) => `${name} ${figure(runs[side].rate)}/s`).join(", "));
    return runs;
  }

  const warming = await round(warmUp);
  /** @type {Run[][]} */
  const rounds = [];
  while (rounds.length < pairs) rounds.push(await round(duration));

  const rows = sides.map(({ name, target = "" }, side) => [
    name,
    median(rounds.map((runs) => runs[side].rate)),
    side === 0 ? "" : spread(rounds.map((runs) => runs[0].rate / runs[side].rate)),
    target,
    median(rounds.map((runs) => runs[side].cpuMicroseconds)),
    percent(median(rounds.map((runs) => runs[side].busy))),
    sum([warming, ...rounds].map((runs) => runs[side].failed)),
  ]);
  return [
    `Medians of ${pairs} pairs of ${duration} s, with ${load.connections} connections on each side.`,
    table(
      [
        "Server",
        "Requests/s",
        "Anteroom ÷ this (quartiles)",
        "Target",
        "CPU, µs each",
        "Busy",
        "Failed",
      ],
      rows,
    ),
  ];
}
