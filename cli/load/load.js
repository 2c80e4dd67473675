// Plays a real crowd against a deployment, on an event of its own, and reports whether the promises held.

import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { TIMEOUT_MS } from "../api.js";
import { Fault } from "../fault.js";
import { checkWritable } from "../options.js";
import { ProgressBar } from "../progress-bar.js";
import { withThrowaway } from "../throwaway.js";
import { until } from "../until.js";
import { figure } from "../words.js";
import { SETTINGS_SPREAD_MS, settingsOf } from "./plan.js";
import { hasPassed, pageOf, textOf } from "./report.js";
import { resultsOf } from "./results.js";
import { Sender } from "./sender.js";
import { Visitor } from "./visitor.js";

/** @import { Api } from "../api.js" */
/** @import { Plan } from "./plan.js" */
/** @import { Run } from "./results.js" */

/**
 * Resolves to whether the deployment has passed.
 * @param {Api} api
 * @param {Plan} plan
 * @param {{json?: boolean, report: string}} options
 */
export async function load(api, plan, { json, report }) {
  const { version } = (await api.admin("GET", "/me")).json;
  checkWritable(report, "the report");

  // It reports before the event is deleted, so that the results outlive a failure to do that.
  return withThrowaway(api, plan.event, settingsOf(plan), async (signal) => {
    const run = { plan, site: api.site, version, ...(await play(api, plan, signal)) };
    const results = resultsOf(run);
    writeFileSync(report, pageOf(results, run));
    console.log(json ? JSON.stringify({ ...results, report }) : textOf(results));
    console.error(`The report, with plots, is in ${report}`);
    return hasPassed(results);
  });
}

/**
 * @param {Api} api
 * @param {Plan} plan
 * @param {AbortSignal} signal
 * @returns {Promise<Omit<Run, "plan" | "site" | "version">>}
 */
async function play(api, plan, signal) {
  const path = `/events/${plan.event}`;
  await until(Date.now() + TIMEOUT_MS, () => api.call("GET", path));
  await sleep(SETTINGS_SPREAD_MS, undefined, { signal });

  const startedAt = new Date();
  const sender = new Sender(api.base + path, signal);
  const crowd = Array.from({ length: plan.visitors }, (_, nth) => new Visitor(plan, sender, nth));
  const stopShowing = showProgress(plan, sender, crowd);
  const visits = await Promise.all(crowd.map((visitor) => visitor.play())).finally(stopShowing);
  const ms = sender.now();
  sender.close();
  signal.throwIfAborted();

  // A deployment that the crowd has overwhelmed needs a moment. If it stays down, what the visitors saw still stands.
  const stats = await until(Date.now() + TIMEOUT_MS, () => api.admin("GET", `${path}/stats`)).then(
    ({ json }) => json,
    (/** @type {Fault} */ fault) => {
      if (fault.code === "unknown_event")
        throw new Fault(`${plan.event} was deleted during the run`);
      return {};
    },
  );
  return { startedAt, ms, visits, sender, stats };
}

/**
 * Returns a function that stops it.
 * @param {Plan} plan
 * @param {Sender} sender
 * @param {Visitor[]} crowd
 */
function showProgress({ seconds }, sender, crowd) {
  const bar = new ProgressBar(process.stderr);
  /** @type {(is: (seen: Visitor["seen"]) => unknown) => string} */
  const count = (is) => figure(crowd.filter(({ seen }) => is(seen)).length);
  const timer = setInterval(() => {
    const waiting = count(({ joined, waitEndedAt }) => joined && waitEndedAt === undefined);
    const admitted = count(({ admitted }) => admitted);
    const text = `${waiting} waiting, ${admitted} let in, ${figure(sender.failed)} requests failed`;
    bar.show({ done: Math.min(1, sender.now() / 1000 / seconds), text });
  }, 1000);
  return () => {
    clearInterval(timer);
    bar.clear();
  };
}
