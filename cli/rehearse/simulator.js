// Plays a sale in the simulator, whose rules are in src/rehearsal/. Nothing here prints or writes a file.

import { Worker } from "node:worker_threads";
import { Fault } from "../fault.js";

/**
 * @typedef {object} Source The files at one path.
 * @property {string} path
 * @property {{path: string, id: string, isPool?: boolean, text: string}[]} files
 * @property {string} [unset] The text that stands in them for a variable that is not set.
 *
 * @typedef {Record<string, string | number | boolean | undefined>} Options By their names in options.json.
 * @typedef {{done: number, text: string}} Progress
 * @typedef {{items: {name: string, quantity: number, dollars: number}[], dollars: number}} Bill
 * @typedef {{bill: Bill, warnings: string[]} & Record<string, any>} Figures What `--json` prints.
 */

const OUT_OF_MEMORY =
  "the rehearsal has run out of memory, of which it can use 4 GB at most; " +
  "lower --visitors, --data-centres or --until";

/**
 * Returns the figures of one event's sale. With `pageLoads: false`, its visitors load no pages.
 * @param {Record<string, any>} settings
 * @param {Options} [options]
 */
export async function simulate(settings, options = {}) {
  const path = "the event";
  const files = [{ path, id: "event", text: JSON.stringify(settings) }];
  const { figures } = await rehearse({ settings: { path, files }, options });
  return figures;
}

/**
 * @param {{settings: Source, pool?: Source, options: Options}} request
 * @param {(progress: Progress) => void} [watch]
 * @returns {Promise<{figures: Figures, report: string, plot: string}>}
 */
export function rehearse(request, watch) {
  // A thread refuses some of the flags that Node itself may have been given.
  const options = { workerData: request, execArgv: [] };
  const thread = new Worker(new URL("./thread.js", import.meta.url), options);
  return new Promise((resolve, reject) => {
    thread.on("error", reject);
    thread.on("message", ({ progress, outcome, refusal, panic, outOfMemory }) => {
      if (progress) watch?.(progress);
      else if (outcome) resolve(outcome);
      else if (panic) reject(new Error(`the simulator ${panic}`));
      else reject(new Fault(outOfMemory ? OUT_OF_MEMORY : refusal));
    });
  });
}
