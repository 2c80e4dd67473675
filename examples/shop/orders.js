// The demo shop's checkout form, and the orders that it has taken.

import { randomUUID } from "node:crypto";

/** @typedef {{path: string, name: string, about: string, price: number}} Ticket */
/** @typedef {{id: string, name: string, email: string, quantity: string}} Form */
/** @typedef {{path: string, number: number, ticket: Ticket, form: Form}} Order */

/** @type {Ticket[]} */
export const TICKETS = [
  { path: "/tickets/floor", name: "Floor", about: "Standing, by the stage", price: 45 },
  { path: "/tickets/balcony", name: "Balcony", about: "Seated, with the best view", price: 60 },
];

export const QUANTITIES = ["1", "2", "3", "4"];
export const MAX_FIELD_LENGTH = 200;

/** Orders are kept in memory. Past this many, the oldest is forgotten. */
const MAX_ORDERS = 10_000;

/**
 * Reads a form that was sent, or with no body makes an empty one. Its id tells a repeat from a new order.
 * @param {string} [body]
 * @returns {Form}
 */
export function readForm(body) {
  const fields = new URLSearchParams(body);
  const field = (/** @type {string} */ name) =>
    (fields.get(name) ?? "").trim().slice(0, MAX_FIELD_LENGTH);
  return {
    id: field("id") || randomUUID(),
    name: field("name"),
    email: field("email"),
    quantity: field("quantity") || "1",
  };
}

/**
 * Says what is wrong with a form, if anything is.
 * @param {Form} form
 */
export function faultIn({ name, email, quantity }) {
  if (!name) return "Enter the name for the tickets.";
  if (!/^[^\s@]+@[^\s@]+$/.test(email)) return "Enter an email address.";
  return QUANTITIES.includes(quantity) ? undefined : "Choose how many tickets you want.";
}

export class Orders {
  /** @type {Map<string, Order>} */
  #byBuyer = new Map();
  #count = 0;

  /**
   * Takes an order, or returns the one that this buyer or this form has placed already. The form
   * counts too, because a browser that sends it again later may have a new session by then.
   * @param {string} buyer
   * @param {Ticket} ticket
   * @param {Form} form
   */
  place(buyer, ticket, form) {
    const earlier =
      this.#byBuyer.get(buyer) ??
      [...this.#byBuyer.values()].find((order) => order.form.id === form.id);
    if (earlier) return earlier;
    const order = { path: `/orders/${randomUUID()}`, number: ++this.#count, ticket, form };
    this.#byBuyer.set(buyer, order);
    const [oldest] = this.#byBuyer.keys();
    if (this.#byBuyer.size > MAX_ORDERS) this.#byBuyer.delete(oldest);
    return order;
  }

  /** @param {string} path The address of an order's confirmation, which only its buyer knows. */
  find(path) {
    return [...this.#byBuyer.values()].find((order) => order.path === path);
  }
}
