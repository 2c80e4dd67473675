// The options of `anteroom load`, and what it says before it starts.

import { randomBytes } from "node:crypto";
import { Api } from "../api.js";
import { Fault } from "../fault.js";
import { report, wholeNumber } from "../options.js";
import { simulate } from "../rehearse/simulator.js";
import { counted, figure } from "../words.js";
import { writeK6Script } from "./k6-script.js";
import { load } from "./load.js";
import { ONE_IN, meanStayMs, settingsOf } from "./plan.js";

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
 * Says what the run will do, and what a rehearsal of it costs.
 * @param {Api} api
 * @param {Plan} plan
 */
async function describe(api, plan) {
  const { visitors, within, seconds, event } = plan;
  // A larger crowd would take minutes to rehearse, and costs no more for each visitor.
  const played = Math.min(visitors, MOST_FROM_ONE_MACHINE);
  const { bill } = await simulate(settingsOf(plan), {
    visitors: played,
    within: `${Math.max(1, within)}s`,
    until: `${seconds}s`,
    leave: `${100 / ONE_IN}%`,
    patience: `${seconds}s`,
    stay: `${Math.ceil(meanStayMs(plan, 0) / 2000)}s`,
    checkOut: "100%",
    dataCentres: 1,
    pageLoads: false,
  });
  const scale = visitors / played;
  const dollars = Math.max(0.01, scale * bill.dollars).toFixed(2);
  const workerRequests = bill.items.find(({ name }) => name === "Worker requests");
  const requests = figure(scale * Number(workerRequests?.quantity));
  return [
    `${counted(visitors, "visitor")} will come to ${api.site} within ${within} s, on the throwaway event ${event}, for ${seconds} s at most.`,
    `On Cloudflare it will cost about $${dollars}, by a simulation. It makes about ${requests} Worker requests, and the Free plan allows 100,000 a day.`,
  ].join("\n");
}
