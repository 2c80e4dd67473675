// The loads on Anteroom. Each creates the event that it needs.

import {
  BROWSER_HEADERS,
  EVENT,
  JOIN_PATH,
  PAGE_PATH,
  STATUS_PATH,
  VISITOR,
  getTicket,
  loadPage,
  repeat,
  untilAdmitted,
} from "./clients/client.js";
import { settings } from "./settings.js";
import { wrk } from "./wrk.js";

/** @typedef {import("./servers.js").Anteroom} Anteroom */
/** @typedef {import("./wrk.js").Load} Load */

/** The call line creeps through silent places at a few a second. This many keep it far away. */
export const PLACES_AHEAD = 5000;

/** The Room counts joins by network, and each of these is in one of its own. */
const ADDRESSES = Array.from({ length: 10_000 }, (_, nth) => `2001:db8:${nth.toString(16)}::1`);

/** wrk keeps no renewed cookie, so no token may fall due for renewal during a benchmark. */
export const LONG_SESSIONS = { sessionSeconds: 86_400, maxSessionSeconds: 86_400 };

/** This many visitors are admitted together, and all collect their tokens well within their turn. */
const CROWD = 10_000;

/** Runs of unseen tokens that are not counted, so that V8 has optimised the code that checks them. */
const WARMING_RUNS = 5;

/**
 * New visitors, of whom none is let in.
 * @param {Anteroom} server
 * @returns {Promise<Load>}
 */
export async function joinLoad(server) {
  await server.createEvent(EVENT, { ratePerMinute: 0 });
  const connections = settings.joinConnections;
  return { server, method: "POST", path: JOIN_PATH, connections, addresses: ADDRESSES };
}

/**
 * New visitors who load a guarded page in a browser, and get the waiting page.
 * @param {Anteroom} server
 * @returns {Promise<Load>}
 */
export async function pageLoad(server) {
  await server.createEvent(EVENT, { routes: ["/shop/*"], ratePerMinute: 0, title: "Summer tour" });
  const connections = settings.joinConnections;
  return {
    server,
    method: "GET",
    path: PAGE_PATH,
    connections,
    headers: BROWSER_HEADERS,
    addresses: ADDRESSES,
    status: 429,
  };
}

/**
 * Polls with many different tickets, all from behind the call line.
 * @param {Anteroom} server
 * @returns {Promise<Load>}
 */
export async function pollLoad(server) {
  await wrk(await joinLoad(server), { requests: PLACES_AHEAD });
  const cookies = await ticketCookies(server, settings.tickets);
  return { server, method: "GET", path: STATUS_PATH, connections: settings.connections, cookies };
}

/**
 * Requests for a guarded page from many sessions, with the same tokens in every run.
 * @param {Anteroom} server
 * @returns {Promise<Load>}
 */
export async function seenLoad(server) {
  const { load } = await admittedLoad(server, 0);
  return { ...load, runs: Array(WARMING_RUNS + settings.pairs).fill(load.cookies) };
}

/**
 * The same, but each run has tokens of its own, which the server has neither signed nor checked.
 * @param {Anteroom} server
 * @returns {Promise<Load>}
 */
export async function unseenLoad(server) {
  const { load, otherRuns } = await admittedLoad(server, WARMING_RUNS + settings.pairs);
  return { ...load, runs: otherRuns };
}

/**
 * Admits enough visitors for a load and for more runs, and restarts the server so that it forgets their tokens.
 * @param {Anteroom} server
 * @param {number} moreRuns
 */
async function admittedLoad(server, moreRuns) {
  const { tokens, connections } = settings;
  await server.createEvent(EVENT, { routes: ["/shop/*"], ratePerMinute: 0, ...LONG_SESSIONS });
  const all = await admitVisitors(server, (1 + moreRuns) * tokens);
  await server.restart();
  const cookies = all.splice(0, tokens);
  const otherRuns = Array.from({ length: moreRuns }, () => all.splice(0, tokens));
  /** @type {Load} */
  const load = { server, method: "GET", path: PAGE_PATH, connections, headers: VISITOR, cookies };
  return { load, otherRuns };
}

/**
 * Later requests of many visits to an `atPeak` site that has no queue.
 * @param {Anteroom} server
 * @returns {Promise<Load>}
 */
export async function quietLoad(server) {
  const { tokens, connections } = settings;
  const limits = { ratePerMinute: 1_000_000, ...LONG_SESSIONS };
  await server.createEvent(EVENT, { routes: ["/*"], queueing: "atPeak", ...limits });
  const pages = await repeat(tokens, () => loadPage(server, VISITOR));
  const cookies = pages.map(({ cookie }) => cookie);
  return { server, method: "GET", path: PAGE_PATH, connections, headers: VISITOR, cookies };
}

/**
 * Takes browsers through the queue of an event whose rate is 0, and returns the cookies of each.
 * @param {Anteroom} server
 * @param {number} count
 */
export async function admitVisitors(server, count) {
  const cookies = [];
  while (cookies.length < count) {
    const size = Math.min(CROWD, count - cookies.length);
    const waiting = await repeat(size, async () => (await loadPage(server, VISITOR)).cookie);
    await server.admit(EVENT, size);
    cookies.push(...(await repeat(size, (nth) => untilAdmitted(server, waiting[nth]))));
  }
  return cookies;
}

/**
 * @param {{url: string}} server
 * @param {number} count
 */
export async function ticketCookies(server, count) {
  const tickets = await repeat(count, () => getTicket(server));
  return tickets.map((ticket) => `anteroom_ticket_${EVENT}=${ticket}`);
}
