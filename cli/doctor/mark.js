// Doctor's throwaway event guards only URLs that carry its own mark. With that mark any URL is this event's to guard, so
// a route can be tried before its own sale starts, and no request takes a place in a real queue.

import { randomBytes } from "node:crypto";

/** @import { Json } from "../api.js" */

/** The query parameter whose value is the event's id. */
export const MARK = "anteroom-doctor";

const MAX_PRIORITY = 1_000_000;

/** @param {Json[]} events Those of the deployment, which it must outrank. */
export function newThrowaway(events) {
  const id = `doctor-${randomBytes(4).toString("hex")}`;
  const highest = Math.max(0, ...events.map(({ priority }) => priority ?? 0));
  const settings = {
    title: "Made by anteroom doctor, and safe to delete",
    ratePerMinute: 0,
    // Its one token has to last while every route is tried.
    sessionSeconds: 3600,
    routes: [routeOf(id)],
    priority: Math.min(highest + 1, MAX_PRIORITY),
  };
  return { id, settings };
}

/**
 * Whether `doctor` or `load` made this event.
 * @param {Json} event
 */
export const isThrowaway = ({ id, routes }) =>
  routes[0] === routeOf(id) || (/^load-[\da-f]{8}$/.test(id) && routes.length === 0);

/** @param {string} id */
const routeOf = (id) => `/*?${MARK}=${id}`;

/**
 * @param {string} url
 * @param {string} id
 */
export const marked = (url, id) => `${url}${url.includes("?") ? "&" : "?"}${MARK}=${id}`;
