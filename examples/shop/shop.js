// A small shop behind Anteroom: it checks the visitor's token, and frees their slot at checkout.

import { createVerifier } from "anteroom/verify";
import { Crowd } from "./crowd.js";
import { Orders, TICKETS, faultIn, readForm } from "./orders.js";
import { homePage, noticePage, orderPage, ticketPage } from "./pages.js";

/** @typedef {import("node:http").IncomingMessage} Request */
/** @typedef {{status: number, html?: string, headers?: Record<string, string>}} Reply */

/**
 * How a page is guarded just now.
 * @typedef {object} Guard
 * @property {string} event The event that newcomers queue for.
 * @property {string[]} events The events whose tokens count: that one, and any that has handed over to it.
 */

/** A checkout form is far smaller than this. */
const MAX_BODY_BYTES = 16_384;

const NOT_FOUND = { status: 404, html: noticePage("Nothing here", "That page does not exist.") };
const NO_TOKEN = {
  status: 403,
  html: noticePage("Not so fast", "Tickets are sold only through the waiting room."),
};

/**
 * @param {object} options
 * @param {string} options.anteroomUrl
 * @param {(path: string) => Promise<Guard>} options.guardOf
 * @returns {import("node:http").RequestListener}
 */
export function createShop({ anteroomUrl, guardOf }) {
  /** @type {{events: string, verify: import("anteroom/verify").Verify} | undefined} */
  let verifier;
  const crowd = new Crowd();
  const orders = new Orders();

  /**
   * The gate has checked the token already. Checking again stops whoever finds the shop's own
   * address and goes around the gate. A shop that knows its events needs only one verifier.
   * @param {Request} request
   * @param {string[]} events
   */
  function claimsOf(request, events) {
    if (verifier?.events !== events.join()) {
      verifier = { events: events.join(), verify: createVerifier({ url: anteroomUrl, events }) };
    }
    return verifier.verify(request);
  }

  /**
   * A token can be copied, so the limit is one order for each session, however many hold it.
   * The confirmation has a page of its own, so that reloading it orders nothing.
   * @param {Request} request
   * @param {import("./orders.js").Ticket} ticket
   * @param {string} sid
   * @returns {Promise<Reply>}
   */
  async function checkout(request, ticket, sid) {
    const form = readForm(await bodyOf(request));
    const fault = faultIn(form);
    if (fault) return { status: 422, html: ticketPage(ticket, form, fault) };
    const order = orders.place(sid, ticket, form);
    return { status: 303, headers: { Location: order.path, "Anteroom-Release": "1" } };
  }

  /**
   * @param {Request} request
   * @returns {Promise<Reply>}
   */
  async function route(request) {
    const { pathname } = new URL(request.url ?? "/", anteroomUrl);
    const posted = request.method === "POST";

    if (pathname === "/") return { status: 200, html: homePage(crowd.size) };
    if (pathname === "/crowd" && posted) {
      const { event } = await guardOf(TICKETS[0].path);
      await crowd.grow(`${anteroomUrl}/_anteroom/v1/events/${event}`);
      return { status: 303, headers: { Location: "/" } };
    }

    const order = pathname.startsWith("/orders/") && orders.find(pathname);
    if (order) return { status: 200, html: orderPage(order) };

    const ticket = TICKETS.find(({ path }) => path === pathname);
    if (!ticket) return NOT_FOUND;
    const { events } = await guardOf(ticket.path);
    const claims = await claimsOf(request, events);
    if (!claims) return NO_TOKEN;
    if (posted) return checkout(request, ticket, claims.sid);
    return { status: 200, html: ticketPage(ticket, readForm()) };
  }

  return async (request, response) => {
    try {
      const { status, html, headers } = await route(request);
      response.writeHead(status, {
        "Content-Type": "text/html; charset=utf-8",
        // With `no-store`, Firefox would forget what was typed when the visitor goes back.
        "Cache-Control": "private, no-cache",
        ...headers,
      });
      response.end(html);
    } catch (error) {
      console.error(error);
      response.writeHead(500).end("The shop could not answer.");
    }
  };
}

/**
 * Reads the start of a request's body, and drops the rest.
 * @param {Request} request
 */
async function bodyOf(request) {
  let body = Buffer.alloc(0);
  for await (const chunk of request) {
    if (body.length < MAX_BODY_BYTES) body = Buffer.concat([body, chunk]);
  }
  return body.toString();
}
