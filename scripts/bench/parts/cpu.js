// The server's CPU time for each kind of request, beside a bare Worker that does only the runtime's part.

import { BUILDS } from "../builds.js";
import { EVENT, loadPage } from "../clients/client.js";
import { alternate, warmUp } from "../compare.js";
import { joinLoad, pageLoad, pollLoad, quietLoad, seenLoad, unseenLoad } from "../loads.js";
import { profile } from "../profile.js";
import { figure, progress, ratio, table, withQuartiles } from "../report.js";
import { startAnteroom, startBaseline, stopServers } from "../servers.js";
import { choose, settings } from "../settings.js";

/** @typedef {import("../servers.js").Anteroom} Anteroom */
/** @typedef {import("../wrk.js").Load} Load */
/** @typedef {import("../compare.js").Result} Result */

/**
 * @typedef {object} Kind
 * @property {(server: Anteroom) => Promise<Load>} prepare
 * @property {(server: Anteroom) => Promise<Load["server"]>} startBare
 * @property {boolean} [joins] Whether it should be given cookies. For the others, that would be a renewal.
 * @property {string} [group] Kinds of one group share their rounds, so that they can be compared.
 */

const startProxy = () => startBaseline("marking-proxy");

/** @type {Record<string, Kind>} */
const KINDS = {
  poll: { prepare: pollLoad, startBare: () => startBaseline("constant") },
  join: { prepare: joinLoad, startBare: () => startBaseline("batching"), joins: true },
  page: { prepare: pageLoad, startBare: startBarePage, joins: true },
  seen: { prepare: seenLoad, startBare: startProxy, group: "admitted" },
  unseen: { prepare: unseenLoad, startBare: startProxy, group: "admitted" },
  quiet: { prepare: quietLoad, startBare: startProxy },
};

const CHOSEN = choose("LOADS", KINDS);

export async function cpu() {
  if (settings.profile) return profiles();
  /** @type {Record<string, Result[]>} By kind: each build's, and then the bare Worker's. */
  const results = {};
  const notes = [];
  for (const group of Map.groupBy(CHOSEN, ([name, kind]) => kind.group ?? name).values()) {
    const sides = [];
    for (const [name, kind] of group) sides.push(await startSides(name, kind));
    const loads = sides.flatMap((side) => side.loads);
    for (const load of loads) await warmUp(load);
    const measured = await alternate(loads);
    for (const [nth, [name]] of group.entries()) {
      results[name] = measured.splice(0, BUILDS.length + 1);
      if (name === "join") notes.push(await describeBatching(sides[nth].ours));
    }
    await stopServers();
  }

  const { seen, unseen } = results;
  if (seen && unseen) {
    const rows = BUILDS.map(({ name }, side) => [name, ratio(unseen[side].cpu, seen[side].cpu)]);
    notes.push(table(["Build", "Unseen ÷ seen"], rows));
  }
  const headings = ["Load", "Server", "CPU, µs each", "This build ÷ it", "Failed", "Renewed"];
  const rows = CHOSEN.flatMap(([name]) => rowsOf(name, results[name]));
  return [`Medians of ${settings.pairs} rounds, with quartiles.`, table(headings, rows), ...notes];
}

async function profiles() {
  const blocks = [];
  for (const [name, { prepare }] of CHOSEN) {
    blocks.push(...(await profile(name, prepare)));
    await stopServers();
  }
  return blocks;
}

/**
 * Starts each build and a bare Worker, and returns the load for each. The bare one gets this build's requests.
 * @param {string} name
 * @param {Kind} kind
 */
async function startSides(name, { prepare, startBare }) {
  progress(`preparing ${name}`);
  const servers = await Promise.all(BUILDS.map(({ worker }) => startAnteroom({ worker })));
  const loads = [];
  for (const server of servers) loads.push(await prepare(server));
  const [ours] = servers;
  return { ours, loads: [...loads, { ...loads[0], server: await startBare(ours) }] };
}

/** @param {Anteroom} server Its waiting page sets the size of the bare Worker's. */
async function startBarePage(server) {
  const { html } = await loadPage(server);
  return startBaseline("batching", { PAGE_BYTES: `${Buffer.byteLength(html)}` });
}

/** @param {Anteroom} server */
async function describeBatching(server) {
  const { joined, roomCalls, rowsWritten } = await server.stats(EVENT);
  const [perCall, perRow] = [figure(joined / roomCalls), figure(joined / rowsWritten)];
  return `This build's Room took ${perCall} joins by the API for each call, and ${perRow} for each row.`;
}

/**
 * @param {string} name
 * @param {Result[]} sides
 */
function rowsOf(name, sides) {
  return sides.map(({ cpu, failed, setCookies }, side) => [
    name,
    BUILDS[side]?.name ?? "A bare Worker",
    withQuartiles(cpu),
    side === 0 ? "" : ratio(sides[0].cpu, cpu),
    failed,
    KINDS[name].joins ? "" : setCookies,
  ]);
}
