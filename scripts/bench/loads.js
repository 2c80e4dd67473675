// The loads on Anteroom. Each creates the event that it needs.

import {
  BROWSER_HEADERS,
  EVENT,
  JOIN_PATH,
  PAGE_PATH,
  STATUS_PATH,
  getTicket,
  getToken,
  repeat,
} from "./clients/client.js";
import { settings } from "./settings.js";
import { wrk } from "./wrk.js";

/** @typedef {import("./servers.js").Anteroom} Anteroom */
/** @typedef {import("./wrk.js").Load} Load */

/** The call line creeps through silent places at a few a second. This many keep it far away. */
export const PLACES_AHEAD = 5000;

/** The Room counts joins by network, and each of these is in one of its own. */
const ADDRESSES = Array.from({ length: 10_000 }, (_, nth) => `2001:db8:${nth.toString(16)}::1`);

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
 * Requests for a guarded page, with the tokens of many different sessions.
 * @param {Anteroom} server
 * @returns {Promise<Load>}
 */
export async function gateLoad(server) {
  await server.createEvent(EVENT, {
    routes: ["/shop/*"],
    ratePerMinute: 60_000,
    burst: settings.tokens,
    // wrk keeps no renewed cookie, so the first token has to outlast the benchmark.
    sessionSeconds: 3600,
  });
  const tokens = await repeat(settings.tokens, () => getToken(server));
  const cookies = tokens.map((token) => `anteroom_token_${EVENT}=${token}`);
  return { server, method: "GET", path: PAGE_PATH, connections: settings.connections, cookies };
}

/**
 * @param {{url: string}} server
 * @param {number} count
 */
export async function ticketCookies(server, count) {
  const tickets = await repeat(count, () => getTicket(server));
  return tickets.map((ticket) => `anteroom_ticket_${EVENT}=${ticket}`);
}
