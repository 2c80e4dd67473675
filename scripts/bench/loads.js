// The three loads on Anteroom. Each creates the event that it needs.

import { EVENT, JOIN_PATH, STATUS_PATH, getTicket, getToken, repeat } from "./client.js";
import { settings } from "./settings.js";
import { wrk } from "./wrk.js";

/** @typedef {import("./servers.js").Anteroom} Anteroom */
/** @typedef {import("./wrk.js").Load} Load */

/** The call line creeps through silent places at a few a second. This many keep it far away. */
const PLACES_AHEAD = 5000;

/**
 * New visitors, of whom none is let in.
 * @param {Anteroom} server
 * @returns {Promise<Load>}
 */
export async function joinLoad(server) {
  await server.createEvent(EVENT, { ratePerMinute: 0 });
  return { server, method: "POST", path: JOIN_PATH, connections: settings.joinConnections };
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
  return { server, method: "GET", path: "/shop/item", connections: settings.connections, cookies };
}

/**
 * @param {{url: string}} server
 * @param {number} count
 */
export async function ticketCookies(server, count) {
  const tickets = await repeat(count, () => getTicket(server));
  return tickets.map((ticket) => `anteroom_ticket_${EVENT}=${ticket}`);
}
