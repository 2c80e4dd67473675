// The orders, in memory. A real shop has a table with a unique `sid` column.

/** @typedef {{id: string, name: string}} Order */

/** @type {Map<string, Order>} */
const bySession = new Map();

/**
 * Places the session's order, or finds the one that it has placed already.
 * @param {string} sid
 * @param {string} name
 */
export function placeOrder(sid, name) {
  if (!bySession.has(sid)) bySession.set(sid, { id: crypto.randomUUID(), name });
  return bySession.get(sid);
}

/** @param {string} id */
export function findOrder(id) {
  return bySession.values().find((order) => order.id === id);
}

export function countOrders() {
  return bySession.size;
}
