// `diff` and `apply`.

import { isDeepStrictEqual } from "node:util";
import { Fault } from "../fault.js";
import { Mistakes } from "./mistakes.js";
import { pathOf, plan } from "./plan.js";
import { printDriftAdvice, printPlan } from "./print.js";

/** @import { Api } from "../api.js" */
/** @import { EventFile } from "./files.js" */
/** @import { Plan } from "./plan.js" */

/** @typedef {{overwrite?: boolean, undoDrift?: boolean}} Options */

const MAX_TRIES = 5;
const HOW_TO_SETTLE = "Make the file agree, or let it win with --overwrite.";

/**
 * Resolves to whether nothing would change.
 * @param {Api} api
 * @param {EventFile[]} files
 * @param {Options} options
 */
export async function diff(api, files, options) {
  const plans = await planAll(api, files, options);
  for (const next of plans) printPlan(next);
  printDriftAdvice(plans);
  return plans.every((next) => allChanges(next).length === 0);
}

/**
 * Resolves to false if it has stopped at a conflict.
 * @param {Api} api
 * @param {EventFile[]} files
 * @param {Options} options
 */
export async function apply(api, files, options) {
  const done = [];
  for (let rest = files; rest.length > 0;) {
    const plans = await planAll(api, rest, options);
    const blocked = plans.filter((next) => isBlocked(next, options));
    if (blocked.length > 0) {
      for (const next of blocked) printPlan(next);
      console.error(`Nothing ${done.length > 0 ? "more " : ""}was applied. ${HOW_TO_SETTLE}`);
      return false;
    }
    const ready = firstStep(plans);
    for (const first of ready) {
      const last = await Mistakes.throwAbout(first.source, carryOut(api, first, options));
      printPlan(last, { isDone: !isBlocked(last, options) });
      done.push(last);
      if (!isBlocked(last, options)) continue;
      console.error(`Stopped at ${last.source.id}, which has just been changed. ${HOW_TO_SETTLE}`);
      return false;
    }
    rest = plans.filter((next) => !ready.includes(next)).map(({ source }) => source);
  }
  printDriftAdvice(done);
  return true;
}

/** @param {Plan} plan */
const allChanges = ({ changes, undone }) => [...changes, ...undone];

/** @type {(plan: Plan, options: Options) => boolean} */
const isBlocked = (plan, { overwrite }) =>
  !overwrite && allChanges(plan).some(({ isConflict }) => isConflict);

/**
 * Returns the plans to carry out before the rest are made again. A pool is set up in steps: first the pool itself, and
 * then the live events that join it, whose routes its new events may need.
 * @param {Plan[]} plans
 */
function firstStep(plans) {
  if (!plans.some(({ isEarly }) => isEarly)) return plans;
  const joins = (/** @type {Plan} */ { live, spelled }) => live && live.pool !== spelled.pool;
  const step = plans.filter(plans.some(isNewPool) ? isNewPool : joins);
  return step.length > 0 ? step : plans;
}

/**
 * Plans again whenever someone else has come first. Returns the plan that was carried out, or one that is blocked.
 * @param {Api} api
 * @param {Plan} next
 * @param {Options} options
 */
async function carryOut(api, next, options) {
  for (let tries = 1; next.body && !isBlocked(next, options); tries++) {
    const { source, live, tag, undone } = next;
    /** @type {Record<string, string>} */
    const headers = tag ? { "If-Match": tag } : { "If-None-Match": "*" };
    try {
      await send(api, next, { headers });
      break;
    } catch (error) {
      if (!(error instanceof Fault && error.code === "precondition_failed") || tries === MAX_TRIES)
        throw error;
    }
    next = await plan(api, source, options);
    // What has been changed this very moment, such as a pause, is not the drift that was meant.
    for (const change of next.undone)
      change.isConflict = !undone.some((seen) => isDeepStrictEqual(seen, change));
    // Another apply has come between, and its file may be the newer one.
    if (next.live?.applied !== live?.applied)
      next.changes = next.changes.map((change) => ({ ...change, isConflict: true }));
    // In a busy sale the stock can change faster than a request travels, and every tag would be stale.
    if (tries > 1 && live && isDeepStrictEqual({ ...live, stock: 0 }, { ...next.live, stock: 0 }))
      next.tag = "*";
  }
  return next;
}

/**
 * Throws every mistake that the files have, together.
 * @param {Api} api
 * @param {EventFile[]} files
 * @param {Options} options
 */
async function planAll(api, files, { undoDrift }) {
  const mistakes = new Mistakes(files);
  const pooled = files.filter(({ settings }) => settings.pool);
  const listEvents = () => mistakes.note(() => api.admin("GET", "/events"));
  const listed = pooled.length > 0 ? await listEvents() : undefined;
  /** @type {import("../api.js").Json[]} */
  const live = listed?.json.events ?? [];
  const joining = pooled.filter(({ id, settings }) =>
    live.some((event) => event.id === id && event.pool !== settings.pool),
  );
  /** @type {Plan[]} */
  const plans = [];
  /** The pools that are new, or whose files have mistakes. Their events are not to blame for that. */
  const missingPools = new Set();
  for (const source of files) {
    const { pool } = source.settings;
    const isEarly =
      missingPools.has(pool) ||
      (!live.some(({ id }) => id === source.id) && joining.some((it) => it.settings.pool === pool));
    const planning = () => plan(api, source, { isEarly, undoDrift });
    const next = source.isReadable ? await mistakes.note(planning, source) : undefined;
    if (source.kind === "pool" && !next?.live) missingPools.add(source.id);
    if (next && source.mistakes.length === 0) plans.push(next);
  }
  await tryOut(api, plans, mistakes);
  mistakes.throwIfAny();
  return plans;
}

/** @param {Plan} plan */
const isNewPool = ({ source, live }) => source.kind === "pool" && !live;

/**
 * Notes each change that would be refused, beside what others have set or beside another file's.
 * @param {Api} api
 * @param {Plan[]} plans The pools' come first.
 * @param {Mistakes} mistakes
 */
async function tryOut(api, plans, mistakes) {
  const events = [];
  /** @type {Map<string, string[]>} */
  const poolRoutes = new Map();
  for (const next of plans.filter(({ body }) => body)) {
    const { source, live, spelled } = next;
    const dryRun = async () => (await send(api, next, { query: "?dryRun=true" })).json;
    const result = next.isEarly ? spelled : await mistakes.note(dryRun, source);
    if (!result) continue;
    const { id, priority, pool, routes } = result;
    if (source.kind === "pool") poolRoutes.set(id, routes);
    else if (
      !isDeepStrictEqual([priority, pool, routes], [live?.priority, live?.pool, live?.routes])
    )
      events.push({ id, priority, pool, routes: [...routes, ...(poolRoutes.get(pool) ?? [])] });
  }
  const json = { events };
  await mistakes.note(() => api.admin("POST", "/routes/check", { json }));
}

/**
 * @param {Api} api
 * @param {Plan} plan
 * @param {{query?: string, headers?: Record<string, string>}} options
 */
function send(api, { source, live, body }, { query = "", headers }) {
  return api.admin(live ? "PATCH" : "PUT", pathOf(source) + query, { json: body, headers });
}
