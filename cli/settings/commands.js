// `diff` and `apply`.

import { isDeepStrictEqual } from "node:util";
import { Fault } from "../fault.js";
import { nameOf } from "./leaves.js";
import { pathOf, plan } from "./plan.js";

/** @import { Api } from "../api.js" */
/** @import { EventFile } from "./files.js" */
/** @import { Change, Plan } from "./plan.js" */

const MAX_TRIES = 5;
const HOW_TO_SETTLE = "Make the file agree, or let it win with --overwrite.";

/**
 * Resolves to whether nothing would change.
 * @param {Api} api
 * @param {EventFile[]} files
 */
export async function diff(api, files) {
  const plans = await planAll(api, files);
  plans.forEach(print);
  return plans.every(({ changes }) => changes.length === 0);
}

/**
 * Resolves to false if it has stopped at a conflict.
 * @param {Api} api
 * @param {EventFile[]} files
 * @param {{overwrite?: boolean}} options
 * @returns {Promise<boolean>}
 */
export async function apply(api, files, { overwrite }) {
  const isBlocked = (/** @type {Plan} */ { changes }) =>
    !overwrite && changes.some((it) => it.isConflict);
  const plans = await planAll(api, files);
  if (plans.some(isBlocked)) {
    plans.filter(isBlocked).forEach(print);
    console.error(`Nothing was applied. ${HOW_TO_SETTLE}`);
    return false;
  }
  const ready = firstStep(plans);
  for (const first of ready) {
    const last = await about(first.source.file, carryOut(api, first, isBlocked));
    print(last);
    if (!isBlocked(last)) continue;
    console.error(`Stopped at ${last.source.id}, which has just been changed. ${HOW_TO_SETTLE}`);
    return false;
  }
  const rest = plans.filter((it) => !ready.includes(it)).map(({ source }) => source);
  return rest.length === 0 || apply(api, rest, { overwrite });
}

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
 * @param {(plan: Plan) => boolean} isBlocked
 */
async function carryOut(api, next, isBlocked) {
  for (let tries = 1; next.body && !isBlocked(next); tries++) {
    const { source, live, tag } = next;
    /** @type {Record<string, string>} */
    const headers = tag ? { "If-Match": tag } : { "If-None-Match": "*" };
    try {
      await send(api, next, { headers });
      break;
    } catch (error) {
      if (!(error instanceof Fault && error.code === "precondition_failed") || tries === MAX_TRIES)
        throw error;
    }
    next = await plan(api, source);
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
 * @param {Api} api
 * @param {EventFile[]} files
 */
async function planAll(api, files) {
  const pooled = files.filter(({ settings }) => settings.pool);
  /** @type {import("../api.js").Json[]} */
  const live = pooled.length > 0 ? (await api.admin("GET", "/events")).json.events : [];
  const joining = pooled.filter(({ id, settings }) =>
    live.some((event) => event.id === id && event.pool !== settings.pool),
  );
  /** @type {Plan[]} */
  const plans = [];
  for (const source of files) {
    const { pool } = source.settings;
    const isEarly =
      plans.some((it) => isNewPool(it) && it.source.id === pool) ||
      (!live.some(({ id }) => id === source.id) && joining.some((it) => it.settings.pool === pool));
    plans.push(await about(source.file, plan(api, source, isEarly)));
  }
  await tryOut(api, plans);
  return plans;
}

/** @param {Plan} plan */
const isNewPool = ({ source, live }) => source.kind === "pool" && !live;

/**
 * Throws if a change would be refused, beside what others have set or beside another file's.
 * @param {Api} api
 * @param {Plan[]} plans The pools' come first.
 */
async function tryOut(api, plans) {
  const events = [];
  /** @type {Map<string, string[]>} */
  const poolRoutes = new Map();
  for (const next of plans.filter(({ body }) => body)) {
    const { source, live, spelled } = next;
    const dryRun = async () => (await send(api, next, { query: "?dryRun=true" })).json;
    const result = next.isEarly ? spelled : await about(source.file, dryRun());
    const { id, priority, pool, routes } = result;
    if (source.kind === "pool") poolRoutes.set(id, routes);
    else if (
      !isDeepStrictEqual([priority, pool, routes], [live?.priority, live?.pool, live?.routes])
    )
      events.push({ id, priority, pool, routes: [...routes, ...(poolRoutes.get(pool) ?? [])] });
  }
  await api.admin("POST", "/routes/check", { json: { events } });
}

/**
 * @param {Api} api
 * @param {Plan} plan
 * @param {{query?: string, headers?: Record<string, string>}} options
 */
function send(api, { source, live, body }, { query = "", headers }) {
  return api.admin(live ? "PATCH" : "PUT", pathOf(source) + query, { json: body, headers });
}

/** @type {<T>(file: string, work: Promise<T>) => Promise<T>} */
const about = (file, work) =>
  work.catch((error) => {
    throw error instanceof Fault ? new Fault(`${file}: ${error.message}`) : error;
  });

/** @param {Plan} plan */
function print({ source, live, wasDeleted, changes }) {
  const name = source.kind === "pool" ? `pool ${source.id}` : source.id;
  if (wasDeleted)
    return console.log(`${name}: new  CONFLICT: someone has deleted this ${source.kind}`);
  console.log(`${name}: ${!live ? "new" : changes.length > 0 ? "changed" : "no change"}`);
  for (const change of changes) console.log(`  ${describe(change)}`);
}

/** @param {Change} change */
function describe({ path, from, to, isHidden, isConflict }) {
  const [before, after] = [from, to].map((it) =>
    it === undefined ? "(none)" : JSON.stringify(it),
  );
  const values = isHidden ? "(hidden)" : `${before} → ${after}`;
  return `${nameOf(path)}: ${values}${isConflict ? "  CONFLICT: someone else has set this too" : ""}`;
}
