// The orders, in memory. A real shop has a table with a unique `key` column.

/** @typedef {{id: string, name: string}} Order */

/**
 * Next.js may load this module once for each route, so the orders are kept outside it.
 * @type {Map<string, Order>}
 */
const byKey = (globalThis.ordersByKey ??= new Map());

/**
 * Places an order, or finds the one that has been placed with the same key.
 * @param {string} key
 * @param {string} name
 */
export async function placeOrder(key, name) {
  if (!byKey.has(key)) byKey.set(key, { id: crypto.randomUUID(), name });
  return byKey.get(key);
}

/** @param {string} id */
export function findOrder(id) {
  return byKey.values().find((order) => order.id === id);
}

export function countOrders() {
  return byKey.size;
}
