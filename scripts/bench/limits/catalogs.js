// Fills the catalog with events of one shape, until the API accepts no more.

import { figure } from "../report.js";
import { settings } from "../settings.js";

/** @typedef {import("../servers.js").Anteroom} Anteroom */
/** @typedef {(id: string) => object} Shape Makes the settings of the event with this id. */

/** As many routes, or page strings, as an event may have. */
const ENTRIES = 200;

/** Twice the most events that a catalog may have, so that a missing limit cannot make it run for ever. */
const MOST_TRIED = 2000;

/** @type {<T>(make: (nth: number) => T) => T[]} */
const entries = (make) => Array.from({ length: ENTRIES }, (_, nth) => make(nth));

/**
 * Makes as many page strings as an event may have. Only an event with a template may choose their keys.
 * @param {string} text
 */
export const pageWith = (text) => ({
  template: "<p>{{ title }}</p>",
  strings: Object.fromEntries(entries((nth) => [`s${nth}`, { en: text, de: text }])),
});

/** @satisfies {Record<string, Shape>} */
export const SHAPES = {
  routes: (id) => ({ routes: entries((nth) => `/${id}/${nth}`) }),
  segments: (id) => ({ routes: entries((nth) => `/${id}/${nth}${"/a".repeat(240)}`) }),
  strings: () => ({ page: pageWith("a") }),
  templates: (id) => ({ page: { template: id + "<p>{{ title }}</p>".repeat(3500) } }),
};

/**
 * @param {Anteroom} server
 * @param {Shape} shape
 */
export async function fillCatalog(server, shape) {
  let events = 0;
  try {
    for (; events < settings.scale * MOST_TRIED; events++) {
      await server.createEvent(`e${events}`, { ratePerMinute: 0, ...shape(`e${events}`) });
    }
  } catch (error) {
    if (!/409 .*limit_reached/s.test(`${error}`)) throw error;
    return `${figure(events)} events, and then 409`;
  }
  return `${figure(events)} events, and not full`;
}
