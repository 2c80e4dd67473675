// Prints events' figures, and the state that each is in.

import { setTimeout as sleep } from "node:timers/promises";
import { Fault } from "./fault.js";
import { readinessOf } from "./state.js";

/** @import { Api, Json } from "./api.js" */

const COLUMNS = {
  waiting: "Waiting",
  active: "Active",
  joined: "Joined",
  admitted: "Admitted",
  gaveUp: "Gave up",
  effectiveRatePerMinute: "Rate",
};

/** @type {Record<string, string>} What holds people back in an event that is open, by its flow's code. */
const HINDRANCES = { full: "full", no_rate: "rate 0", no_codes: "no codes", slowed: "slowed" };

/** How many events are asked for their state at once. */
const BATCH = 10;

/**
 * @param {Api} api
 * @param {string[]} events
 * @param {{json?: boolean, watch?: boolean, every: number}} options
 */
export async function stats(api, events, { json, watch, every }) {
  const show = async () => {
    const { figures, settings } = await load(api, events);
    if (watch && !json) console.clear();
    console.log(json ? JSON.stringify(figures) : table(figures, settings));
  };
  await show();
  while (watch) {
    await sleep(every * 1000);
    // A watch is for incidents too, so it outlasts one.
    await show().catch((error) => console.error(`anteroom: ${error.message}`));
  }
}

/**
 * @param {Api} api
 * @param {string[]} events
 * @returns {Promise<{figures: Record<string, Json | null>, settings: Json[]}>}
 */
async function load(api, events) {
  const query = events.length > 0 ? `?events=${events.map(encodeURIComponent)}` : "";
  const figures = (await api.admin("GET", `/stats${query}`)).json.stats;
  const unknown = events.find((id) => !Object.hasOwn(figures, id));
  if (unknown !== undefined) throw new Fault(`there is no event ${unknown}`);

  // In an incident the figures may be there while the state is not, and they are still worth showing.
  /** @type {Json[]} */
  const settings = await api.admin("GET", "/events").then(
    ({ json }) => json.events,
    () => [],
  );
  const addState = async (/** @type {Json} */ event) => {
    const readiness = await readinessOf(api, event).catch(() => undefined);
    Object.assign(figures[event.id], { state: readiness?.state, flow: readiness?.flow });
  };
  const answering = settings.filter(({ id }) => Object.hasOwn(figures, id) && figures[id]);
  for (let from = 0; from < answering.length; from += BATCH)
    await Promise.all(answering.slice(from, from + BATCH).map(addState));
  return { figures, settings };
}

/**
 * @param {Record<string, Json | null>} figures Null for an event that did not answer.
 * @param {Json[]} settings
 */
function table(figures, settings) {
  const cells = (/** @type {Json | null} */ stats) =>
    Object.keys(COLUMNS).map((name) => stats?.[name]?.toLocaleString("en") ?? "?");
  const eventOf = (/** @type {string} */ id) => settings.find((event) => event.id === id);
  const rows = [
    ["Event", ...Object.values(COLUMNS), "State"],
    ...Object.entries(figures).map(([id, stats]) => [
      id,
      ...cells(stats),
      describeState(stats, eventOf(id)),
    ]),
  ];
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const pad = (/** @type {string} */ cell, /** @type {number} */ column) => {
    if (column === widths.length - 1) return cell;
    return column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column]);
  };
  return rows.map((row) => row.map(pad).join("  ")).join("\n");
}

/**
 * @param {Json | null} stats
 * @param {Json} [event] Its settings.
 */
function describeState(stats, event) {
  if (!stats?.state || !event) return "?";
  const { state, flow } = stats;
  const isByPool = event.pool && ["paused", "off"].includes(state) && event.state !== state;
  const remark = isByPool ? `pool ${event.pool}` : HINDRANCES[flow.code];
  return state.replaceAll("_", " ") + (remark ? ` (${remark})` : "");
}
