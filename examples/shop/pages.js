// The demo shop's pages.

import { readFileSync } from "node:fs";
import { MAX_FIELD_LENGTH, QUANTITIES, TICKETS } from "./orders.js";

/** @import { Form, Order, Ticket } from "./orders.js" */

const STYLE = readFileSync(new URL("shop.css", import.meta.url), "utf8");
const BACK = `<p><a href="/">Back to the shop</a></p>`;

/**
 * @param {string} title
 * @param {string} body
 */
function page(title, body) {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${title} · Demo shop</title>
<style>${STYLE}</style>
<main>
  <p class="brand">Anteroom demo shop</p>
  <h1>${title}</h1>
  ${body}
</main>
</html>`;
}

/** @param {string} text What a visitor has typed. */
function escaped(text) {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/**
 * @param {Ticket} ticket
 * @param {number} [quantity]
 */
function summary({ name, about, price }, quantity = 1) {
  const title = quantity > 1 ? `${quantity} × ${name}` : name;
  return `<span><strong>${title}</strong><small>${about}</small></span><b>€${quantity * price}</b>`;
}

/** @param {number} crowdSize */
export function homePage(crowdSize) {
  const crowd = crowdSize
    ? `${crowdSize} simulated visitors are here. Pick a ticket to queue behind them.`
    : "The shop is quiet, so you would walk straight in. Add a crowd to see the queue.";
  const links = TICKETS.map(
    (ticket) => `<a class="card" href="${ticket.path}">${summary(ticket)}</a>`,
  );
  return page(
    "Midnight Orchard, live",
    `<p>One night only. This page is open to all; the tickets are behind the waiting room.</p>
    <form class="card crowd" method="post" action="/crowd">
      <span role="status">${crowd}</span><button>Add a crowd</button>
    </form>
    ${links.join("")}`,
  );
}

/**
 * @param {Ticket} ticket
 * @param {Form} form
 * @param {string} [fault] What was wrong with the form when it was sent.
 */
export function ticketPage(ticket, { id, name, email, quantity }, fault) {
  const options = QUANTITIES.map(
    (each) => `<option${each === quantity ? " selected" : ""}>${each}</option>`,
  );
  const limits = `required maxlength="${MAX_FIELD_LENGTH}"`;
  return page(
    `${ticket.name} tickets`,
    `<p>You are in. Checking out frees your slot, and this demo charges nothing and sends no mail.</p>
    <form class="card checkout" method="post">
      ${summary(ticket)}
      ${fault ? `<p role="alert">${fault}</p>` : ""}
      <input type="hidden" name="id" value="${escaped(id)}">
      <label>Name <input name="name" autocomplete="name" value="${escaped(name)}" ${limits}></label>
      <label>Email address <input name="email" type="email" autocomplete="email" value="${escaped(email)}" ${limits}></label>
      <label>Number of tickets <select name="quantity">${options.join("")}</select></label>
      <button>Check out</button>
    </form>
    ${BACK}
    <script src="/_anteroom/shop.js" async></script>`,
  );
}

/** @param {Order} order */
export function orderPage({ number, ticket, form }) {
  return page(
    `Order ${number} confirmed`,
    `<p>Thank you, ${escaped(form.name)} (${escaped(form.email)}). Your slot has gone to the next visitor.</p>
    <div class="card">${summary(ticket, Number(form.quantity))}</div>
    ${BACK}`,
  );
}

/**
 * @param {string} title
 * @param {string} text
 */
export function noticePage(title, text) {
  return page(title, `<p>${text}</p>${BACK}`);
}
