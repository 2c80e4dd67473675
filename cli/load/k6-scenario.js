// The crowd as a k6 test. This runs in k6, once `k6-script.js` has made one file of it.
//
// Runners know nothing of each other. The first to start makes the event, and the others find it there and read the
// run's start from its closing time. All stop together, and then any of them deletes it.

/* global __ENV */
import { scenario, test } from "k6/execution";
import { CookieJar, asyncRequest } from "k6/http";
import { Counter } from "k6/metrics";
import { parseAnswer } from "../parse-answer.js";
import { SETTINGS_SPREAD_MS, allowedIn, settingsOf } from "./plan.js";
import { judge } from "./promises.js";
import { REQUEST_TIMEOUT_MS, ROUTES, Visitor } from "./visitor.js";

/** @import { Plan } from "./plan.js" */
/** @import { World } from "./visitor.js" */

/** @type {{base: string, plan: Plan}} */
const { base, plan } = JSON.parse(process.env.RUN ?? "");

/** Each virtual user is a whole JavaScript runtime, so it plays many visitors. k6 shares them out among its runners. */
const VIRTUAL_USERS = Math.min(plan.visitors, Math.max(32, Math.ceil(plan.visitors / 1000)));

/** The time for the other runners to find the event, and for their last requests to end. */
const MARGIN_MS = 3000;
/** The crowd starts this long after the first runner asks for the event to be made. */
const LEAD_MS = MARGIN_MS + SETTINGS_SPREAD_MS;
/** The event closes this long after the run, even if no runner lives to delete it. */
const CLOSES_AFTER_MS = 60_000;
const RUN_MS = plan.seconds * 1000;

const joined = new Counter("visitors_joined");
const admitted = new Counter("visitors_admitted");
const broken = new Counter("broken_promises");
/** A runner that is too busy is cut off before it has judged anything, and that must not pass. */
const unfinished = new Counter("unfinished_virtual_users");

const PROMISES = ["cap", "rate", "order", "place", "flow"];
const NONE = ["count==0"];

export const options = {
  scenarios: {
    crowd: {
      executor: "shared-iterations",
      vus: VIRTUAL_USERS,
      iterations: VIRTUAL_USERS,
      maxDuration: `${plan.seconds + 30}s`,
    },
  },
  thresholds: {
    ...Object.fromEntries(PROMISES.map((name) => [`broken_promises{promise:${name}}`, NONE])),
    unfinished_virtual_users: NONE,
  },
  summaryTrendStats: ["med", "p(90)", "p(99)", "max"],
  // These also size the pool of idle connections, which would otherwise be reopened all the time.
  batch: 100,
  batchPerHost: 100,
};

export async function setup() {
  const closesAt = new Date(Date.now() + LEAD_MS + RUN_MS + CLOSES_AFTER_MS);
  const made = await admin("PUT", "", { ...settingsOf(plan), closesAt });
  const { status, json } = made.status === 412 ? await admin("GET", "") : made;
  if (!json?.closesAt)
    throw new Error(`cannot make the event: ${json?.detail ?? `the answer was ${status}`}`);
  const startsAt = Date.parse(json.closesAt) - CLOSES_AFTER_MS - RUN_MS;
  if (Date.now() > startsAt + RUN_MS)
    throw new Error(`the event ${plan.event} is left from an earlier run; delete it`);
  return { startsAt };
}

/** @param {{startsAt: number}} run */
export default function ({ startsAt }) {
  // Left to itself, k6 would log an error and pass.
  return playPart(worldFrom(startsAt)).catch((error) => test.abort(String(error)));
}

/** @param {World} world */
async function playPart(world) {
  unfinished.add(1);
  const first = scenario.iterationInTest;
  const watching = first === 0 && watchTotals(world);
  const playing = [];
  for (let nth = first; nth < plan.visitors; nth += VIRTUAL_USERS) {
    playing.push(new Visitor(plan, world, nth).play());
  }
  const visits = await Promise.all(playing);
  joined.add(visits.filter((visit) => visit.joined).length);
  admitted.add(visits.filter((visit) => visit.admitted).length);
  for (const [promise, { isKept, evidence }] of Object.entries(judge(plan, visits))) {
    expect(isKept, promise, evidence);
  }
  await watching;
  unfinished.add(-1);
  await world.sleepUntil(RUN_MS + MARGIN_MS);
}

export async function teardown() {
  const { status } = await admin("DELETE", "");
  if (status !== 204 && status !== 404) throw new Error(`delete the event ${plan.event} by hand`);
}

/**
 * No virtual user sees enough of the crowd to judge its limits. So one of them also reads the Room's own totals.
 * @param {World} world
 */
async function watchTotals(world) {
  /** Of the readings so far, the one since which the rate has the least to spare. */
  let since = { time: 0, admitted: 0 };
  let [isCapKept, isRateKept, total] = [true, true, 0];
  for (let time = 0; time <= RUN_MS; time = Math.max(time + 1000, world.now())) {
    await world.sleepUntil(time);
    const { status, json } = await admin("GET", "/stats");
    if (status !== 200) continue;
    total = json.admitted;
    isCapKept &&= json.active <= plan.cap;
    isRateKept &&= total - since.admitted <= allowedIn(plan, world.now() - since.time);
    const earned = (plan.rate * (time - since.time)) / 60_000;
    if (total - since.admitted < earned) since = { time, admitted: total };
  }
  expect(isCapKept, "cap", "The Room counted more sessions than the cap.");
  expect(isRateKept, "rate", "The Room counted more admissions than the rate allows.");
  expect(total > 0, "flow", "Nobody got in.");
}

/** @type {(isKept: boolean, promise: string, evidence: string) => void} */
function expect(isKept, promise, evidence) {
  broken.add(Number(!isKept), { promise });
  if (!isKept) console.error(`The promise of ${promise} was broken. ${evidence}`);
}

/**
 * Its visitors hold no sockets, since k6's module for those has different names in different versions.
 * @param {number} startsAt
 * @returns {World}
 */
function worldFrom(startsAt) {
  const now = () => Date.now() - startsAt;
  return {
    now,
    sleepUntil: (time) => new Promise((wake) => setTimeout(wake, Math.max(0, time - now()) + 1)),
    async ask(route, credential) {
      const [method, header] = ROUTES[route];
      const url = `${base}/events/${plan.event}/${route}`;
      const { status, body, headers } = await asyncRequest(method, url, null, {
        headers: credential ? { [header]: credential } : {},
        // In a shared jar, a visitor would join with another's ticket.
        jar: new CookieJar(),
        timeout: REQUEST_TIMEOUT_MS,
        // A redirect could lead to the origin.
        redirects: 0,
        tags: { name: route },
      });
      const retryAfterMs = Number(headers["Retry-After"]) * 1000 || undefined;
      return { status, json: parseAnswer(body), retryAfterMs };
    },
  };
}

/**
 * @param {string} method
 * @param {string} path Under the event's.
 * @param {object} [json]
 */
async function admin(method, path, json) {
  const url = `${base}/admin/events/${plan.event}${path}`;
  const { status, body } = await asyncRequest(method, url, json ? JSON.stringify(json) : null, {
    headers: {
      Authorization: `Bearer ${__ENV.ANTEROOM_TOKEN?.trim()}`,
      ...(json && { "If-None-Match": "*" }),
    },
    redirects: 0,
    tags: { name: "admin" },
    // These are not the crowd's requests, and a refusal may be expected.
    responseCallback: null,
  });
  return { status, json: parseAnswer(body) };
}
