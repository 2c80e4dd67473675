/** Says what an event is doing now, which its `state` alone does not. */

import { h } from "./dom.js";

/** @typedef {import("./api.js").Settings} Settings */

const PHASES = {
  off: { label: "Gate off", tone: "held", shut: "" },
  finished: { label: "Finished", tone: "still", shut: "it is no longer in force" },
  notYet: { label: "Not guarding yet", tone: "still", shut: "" },
  closed: { label: "Closed", tone: "still", shut: "it is closed" },
  over: { label: "Closed", tone: "still", shut: "its closing time has passed" },
  soldOut: { label: "Sold out", tone: "still", shut: "it is sold out" },
  paused: { label: "Paused", tone: "held", shut: "it is paused" },
  restock: { label: "Waiting for stock", tone: "held", shut: "it is sold out" },
  scheduled: { label: "Scheduled", tone: "still", shut: "it has not opened yet" },
  early: { label: "Pre-queue", tone: "moving", shut: "it has not opened yet" },
  open: { label: "Open", tone: "moving", shut: "" },
};

/** @param {Settings} event */
function phaseOf({
  state,
  stock,
  onSoldOut,
  preQueueAt,
  opensAt,
  closesAt,
  guardFrom,
  guardUntil,
}) {
  const isAhead = (/** @type {string} */ time) => Date.now() < Date.parse(time);
  if (state === "off") return PHASES.off;
  if (guardUntil && !isAhead(guardUntil)) return PHASES.finished;
  if (isAhead(guardFrom)) return PHASES.notYet;
  if (state === "closed") return PHASES.closed;
  if (closesAt && !isAhead(closesAt)) return PHASES.over;
  if (stock === 0 && onSoldOut !== "pause") return PHASES.soldOut;
  if (state === "paused") return PHASES.paused;
  if (stock === 0) return PHASES.restock;
  if (isAhead(preQueueAt)) return PHASES.scheduled;
  if (isAhead(opensAt)) return PHASES.early;
  return PHASES.open;
}

/**
 * An event's settings with its pool's switch, stock and cap, if that is known.
 * @param {Settings} event
 * @param {Settings} [pool]
 * @returns {Settings}
 */
export function withPool(event, pool) {
  if (!pool?.id || pool.id !== event.pool) return event;
  const isOwn = pool.state === "open" || (pool.state === "paused" && event.state === "closed");
  const stock = pool.stock === 0 ? 0 : event.stock;
  return { ...event, stock, poolCap: pool.maxActive, state: isOwn ? event.state : pool.state };
}

/** @param {Settings} event */
export function phaseBadge(event) {
  const { label, tone } = phaseOf(event);
  return h("span", { class: `badge ${tone}` }, label);
}

/**
 * Why nobody can go in, or "" if the event is letting people in.
 * @param {Settings} event
 * @param {number} [active] Its live sessions.
 */
export function whyShut(event, active = 0) {
  const isFull = active >= event.maxActive;
  return phaseOf(event).shut || (isFull ? `all ${event.maxActive} of its sessions are taken` : "");
}
