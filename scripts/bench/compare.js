// Runs loads in alternation, so that a machine's drift touches all alike.

import { figure, progress, sum } from "./report.js";
import { settings } from "./settings.js";
import { wrk } from "./wrk.js";

/** @typedef {import("./wrk.js").Load} Load */
/** @typedef {Awaited<ReturnType<typeof alternate>>[number]} Result */

/**
 * Gives V8 time to optimise the load's code. It uses any of the load's runs that the rounds do not need.
 * @param {Load} load
 */
export async function warmUp(load) {
  await wrk(load, { seconds: settings.warmUp });
  for (const cookies of load.runs?.slice(settings.pairs) ?? []) await sendOnce(load, cookies);
}

/**
 * Returns, for each load, the server's CPU microseconds for a request in each round, and its counts.
 * @param {Load[]} loads
 */
export async function alternate(loads) {
  const results = loads.map(() => /** @type {import("./wrk.js").Run[]} */ ([]));
  for (let round = 0; round < settings.pairs; round++) {
    for (const [side, load] of loads.entries()) {
      const run = load.runs
        ? sendOnce(load, load.runs[round])
        : wrk(load, { seconds: settings.duration });
      results[side].push(await run);
    }
    progress(`${results.map((runs) => figure(runs[round].cpuMicroseconds)).join(", ")} µs`);
  }
  return results.map((runs) => ({
    cpu: runs.map((run) => run.cpuMicroseconds),
    failed: sum(runs.map((run) => run.failed)),
    setCookies: sum(runs.map((run) => run.setCookies)),
  }));
}

/**
 * @param {Load} load
 * @param {string[]} cookies
 */
const sendOnce = (load, cookies) => wrk({ ...load, cookies }, { requests: cookies.length });
