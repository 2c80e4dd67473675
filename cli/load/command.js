// The options of `anteroom load`, and what it says before it starts.

import { randomBytes } from "node:crypto";
import { Api } from "../api.js";
import { Fault } from "../fault.js";
import { report, wholeNumber } from "../options.js";
import { writeK6Script } from "./k6-script.js";
import { load } from "./load.js";
import { counted, figure } from "./words.js";

/** @import { Plan } from "./plan.js" */

/** One process cannot wake more on time, and one address has about as many ports. */
const MOST_FROM_ONE_MACHINE = 50_000;

/** @param {import("commander").Command} program */
export function addLoad(program) {
  program
    .command("load")
    .description("play a real crowd on a throwaway event; exits with 1 if a promise is broken")
    .option("--visitors <count>", "the size of the crowd", wholeNumber(1, 10_000_000), 1000)
    .option("--rate <count>", "the event's ratePerMinute", wholeNumber(1, 10_000_000), 600)
    .option("--cap <count>", "the event's maxActive", wholeNumber(1, 250_000), 100)
    .option("--seconds <count>", "how long the run lasts at most", wholeNumber(1, 3600), 60)
    .option(
      "--within <seconds>",
      "the time over which the crowd arrives (default: a third of the run, up to 60)",
      wholeNumber(0, 3600),
    )
    .option("--report <file>", "where to write the report", ".state/load-report.html")
    .option("--json", "print the results as JSON")
    .option("--dry-run", "only say what it would do and cost")
    .option("--k6 <file>", "write a k6 script that plays this crowd, and send nothing")
    .action(async (options) => {
      const api = Api.fromEnvironment();
      const plan = planOf(options);
      console.error(await describe(api, plan));
      if (options.dryRun) return;
      if (options.k6) await writeK6Script(options.k6, api, plan);
      else report(await load(api, plan, options));
    });
}

/**
 * @param {Omit<Plan, "event" | "within"> & {within?: number, k6?: string}} options
 * @returns {Plan}
 */
function planOf({ visitors, rate, cap, seconds, within, k6 }) {
  if (visitors > MOST_FROM_ONE_MACHINE && !k6) {
    const most = figure(MOST_FROM_ONE_MACHINE);
    throw new Fault(`one machine plays up to ${most} visitors; for more, give --k6 and a file`);
  }
  within ??= Math.min(60, Math.floor(seconds / 3));
  if (within >= seconds) throw new Fault("--within must be less than --seconds");
  return { event: `load-${randomBytes(4).toString("hex")}`, visitors, rate, cap, seconds, within };
}

/**
 * @param {Api} api
 * @param {Plan} plan
 */
async function describe(api, plan) {
  const { visitors, within, seconds, event } = plan;
  return `${counted(visitors, "visitor")} will come to ${api.site} within ${within} s, for ${seconds} s at most, on the event ${event}.`;
}
