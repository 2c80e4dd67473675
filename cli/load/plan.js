// What a load test plays: its event, and what each visitor means to do. This runs in Node and in k6.

/**
 * @typedef {object} Plan
 * @property {string} event The id of the throwaway event.
 * @property {number} visitors
 * @property {number} rate A minute.
 * @property {number} cap
 * @property {number} seconds How long the run lasts at most.
 * @property {number} within The seconds over which the crowd arrives.
 */

/** A new event is known to every isolate within this time. Until then, some answer a join with 404. */
export const SETTINGS_SPREAD_MS = 3000;

/** One visitor in this many gives up if they are kept waiting, and another reloads the page. */
export const ONE_IN = 10;

/** With the default of 90, the slots of those who have given up would fill a small cap for the whole run. */
export const TURN_MS = 15_000;

/** The default of `poll.minMs`. */
export const SHORTEST_POLL_MS = 1000;

/** A shorter stay could be over before the next visitor has heard of their slot, and the cap would never look full. */
const LEAST_LONG_STAY_MS = 4000;

/**
 * The event has no routes, so it guards nothing, and no request of its visitors can reach the origin.
 * @param {Plan} plan
 */
export function settingsOf(plan) {
  return {
    title: "Made by anteroom load, and safe to delete",
    ratePerMinute: plan.rate,
    burst: burstOf(plan),
    maxActive: plan.cap,
    turnSeconds: TURN_MS / 1000,
    // The Room expects stays of this length until it has seen some, and tells the queue to sleep accordingly.
    sessionSeconds: Math.ceil((1.5 * meanStayMs(plan, 0)) / 1000) + 2,
    expectedCrowd: Math.max(100_000, arrivalsInAMinute(plan)),
  };
}

/** @type {(plan: Plan) => number} */
const arrivalsInAMinute = ({ visitors, within }) => Math.ceil(visitors / Math.max(1, within / 60));

/**
 * It is the same as an event's default.
 * @param {Plan} plan
 */
const burstOf = ({ rate }) => Math.max(5, Math.floor(rate / 20));

/**
 * How many sessions the rate lets start in a time.
 * @type {(plan: Plan, ms: number) => number}
 */
export const allowedIn = (plan, ms) => burstOf(plan) + Math.floor((plan.rate * ms) / 60_000);

/**
 * Says when a visitor arrives, reloads and gives up, in milliseconds from the start of the run.
 * @param {Plan} plan
 * @param {number} nth
 */
export function intentionsOf({ visitors, seconds, within }, nth) {
  const endsAt = seconds * 1000;
  const arrivesAt = (within * 1000 * nth) / visitors;
  const sometime = arrivesAt + Math.random() * (endsAt - arrivesAt);
  return {
    arrivesAt,
    reloadsAt: nth % ONE_IN === ONE_IN / 2 ? sometime : Infinity,
    givesUpAt: nth % ONE_IN === ONE_IN - 1 ? sometime : Infinity,
    endsAt,
  };
}

/**
 * The mean stay of a visitor who gets in at `time`. Only the limit that holds the crowd back is put to the test, so
 * stays are long at first, which fills the cap, and then short, which leaves the rate to do the work.
 * @param {Plan} plan
 * @param {number} time
 */
export function meanStayMs({ rate, cap, seconds }, time) {
  const runMs = seconds * 1000;
  const fillMs = (60_000 * cap) / rate;
  const isEarly = time < Math.max(runMs / 2, fillMs + LEAST_LONG_STAY_MS);
  return Math.min(2 * runMs, isEarly ? Math.max(LEAST_LONG_STAY_MS, 2 * fillMs) : fillMs / 4);
}
