// Works out a run's results from what its visitors saw and its sender measured. `--json` prints them as they are.

import { counted, duration, figure } from "../words.js";
import { judge } from "./promises.js";

/** @import { Json } from "../api.js" */
/** @import { Plan } from "./plan.js" */
/** @import { Exchange, Sender } from "./sender.js" */
/** @import { Visit } from "./visitor.js" */

/**
 * @typedef {object} Run
 * @property {Plan} plan
 * @property {string} site
 * @property {string | undefined} version The deployed one.
 * @property {Date} startedAt
 * @property {number} ms How long it took.
 * @property {Visit[]} visits
 * @property {Pick<Sender, "exchanges" | "wakeUps">} sender
 * @property {Json} stats The event's, at the end.
 */

/** @typedef {ReturnType<typeof resultsOf>} Results */

/** The errors by which a system says that it has run out of files, ports or buffers. */
const OUT_OF_RESOURCES = ["EMFILE", "ENFILE", "EADDRNOTAVAIL", "ENOBUFS", "ENOMEM"];

/** A few late wake-ups come from collecting garbage. */
const TOO_MANY_LATE = 0.01;

/** @param {Run} run */
export function resultsOf({ plan, site, version, startedAt, ms, visits, sender, stats }) {
  const verdicts = judge(plan, visits);
  /** @type {(is: (visit: Visit) => unknown) => number} */
  const count = (is) => visits.filter(is).length;
  const failed = sender.exchanges.filter(({ failure }) => failure);
  const failures = mapValues(
    Object.groupBy(failed, ({ failure }) => String(failure)),
    (some = []) => some.length,
  );
  const answered = sender.exchanges.filter(({ failure }) => !failure);
  return {
    site,
    version: version ?? null,
    startedAt: startedAt.toISOString(),
    tookMs: Math.round(ms),
    ...plan,
    joined: count(({ joined }) => joined),
    admitted: count(({ admitted }) => admitted),
    gaveUp: count(({ gaveUp }) => gaveUp),
    late: count(({ cameLateAt }) => cameLateAt !== undefined),
    requests: sender.exchanges.length,
    failed: failed.length,
    failures,
    promises: mapValues(verdicts, ({ isKept }) => isKept),
    tested: mapValues(verdicts, ({ wasTested }) => wasTested),
    evidence: mapValues(verdicts, ({ evidence }) => evidence),
    latencyMs: mapValues(
      Object.groupBy(answered, ({ kind }) => kind),
      (some = []) => latencyOf(some),
    ),
    /** @type {Record<string, any>} Each is null if the deployment did not say. */
    objects: {
      relayCalls: stats.relayCalls ?? null,
      roomCalls: stats.roomCalls ?? null,
      rowsWritten: stats.rowsWritten ?? null,
    },
    senderLimit: senderLimit(sender.wakeUps, failures),
  };
}

/** @param {Exchange[]} exchanges */
export function latencyOf(exchanges) {
  const sorted = Float64Array.from(exchanges, ({ ms }) => ms).sort();
  /** @param {number} share */
  const at = (share) => Math.round(sorted[Math.ceil(share * sorted.length) - 1] ?? 0);
  return { count: sorted.length, p50: at(0.5), p90: at(0.9), p99: at(0.99), max: at(1) };
}

/**
 * Says how this machine fell short, if it did.
 * @param {Sender["wakeUps"]} wakeUps
 * @param {Record<string, number>} failures
 */
function senderLimit({ all, late, longestMs }, failures) {
  const code = OUT_OF_RESOURCES.find((code) => failures[code]);
  if (code) return `It ran out of connections (${code}) for ${counted(failures[code], "request")}.`;
  if (late <= TOO_MANY_LATE * all) return null;
  return `It was too busy to wake visitors on time: ${figure(late)} of ${figure(all)} wake-ups were late, by up to ${duration(longestMs)}.`;
}

/** @type {<T, U>(record: Record<string, T>, map: (value: T) => U) => Record<string, U>} */
const mapValues = (record, map) =>
  Object.fromEntries(Object.entries(record).map(([name, value]) => [name, map(value)]));
