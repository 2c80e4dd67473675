// What a fresh isolate in a busy data centre takes to give its first answer, and the build's size.

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { BUILDS } from "../builds.js";
import {
  BROWSER_HEADERS,
  PAGE_PATH,
  STATUS_PATH,
  VISITOR,
  ask,
  loadPage,
} from "../clients/client.js";
import { SITE, startDataCentre, startIsolate } from "../data-centre.js";
import { PLACES_AHEAD, pageLoad } from "../loads.js";
import { cpuSeconds } from "../machine.js";
import { figure, progress, ratio, sum, table, withQuartiles } from "../report.js";
import { startBaseline } from "../servers.js";
import { settings } from "../settings.js";
import { wrk } from "../wrk.js";

/** @typedef {import("../builds.js").Build} Build */
/** @typedef {{path: string, headers: Record<string, string>, status: number}} FirstRequest */

/** The warm isolate is asked this often, so that it keeps the cache's entries fresh. */
const BUSY_EVERY_MS = 50;

const REQUESTS = /** @type {const} */ (["Waiting page", "Poll"]);
const MEASURES = ["Time", "CPU", "CPU before listening", "CPU of the request"];

export async function cold() {
  const sales = [];
  for (const build of BUILDS) sales.push(await startSale(build));

  /** By request, build and round: each of the measures, less the trivial Worker's. */
  const results = REQUESTS.map(() => BUILDS.map(() => /** @type {number[][]} */ ([])));
  const trivialTimes = [];
  // Round 0 is not counted, because it brings the files into the system's cache.
  for (let round = 0; round <= settings.pairs; round++) {
    for (const [kind, name] of REQUESTS.entries()) {
      const anyRequest = { ...sales[0].requests[name], status: 200 };
      const trivial = await coldStart(() => startBaseline("constant"), anyRequest);
      if (round > 0) trivialTimes.push(trivial[0]);
      for (const [side, { build, centre, requests }] of sales.entries()) {
        const taken = await coldStart(() => startIsolate(build, centre), requests[name]);
        if (round > 0) results[kind][side].push(taken.map((ms, nth) => ms - trivial[nth]));
      }
    }
    progress(`round ${round} of ${settings.pairs}`);
  }
  await Promise.all(sales.map((sale) => sale.stop()));

  return [
    `Medians of ${settings.pairs} rounds, with quartiles, in ms over a trivial Worker. ` +
      `That Worker took ${withQuartiles(trivialTimes)} ms. The data centre's cache is warm.`,
    table(
      ["First request", "Build", ...MEASURES],
      REQUESTS.flatMap((name, kind) => rowsOf(results[kind]).map((row) => [name, ...row])),
    ),
    table(["Build", "Main Wasm, kB", "Everything gzipped, kB"], BUILDS.map(sizeOf)),
  ];
}

/**
 * Starts a data centre with a queue, and keeps it busy until `stop`.
 * @param {Build} build
 */
async function startSale(build) {
  // With no launcher it stays on the load's core, and leaves the other to the fresh isolates.
  const centre = await startDataCentre(build, { launcher: [] });
  const pages = await pageLoad(centre);
  await wrk({ ...pages, headers: { ...pages.headers, ...SITE } }, { requests: PLACES_AHEAD });
  const { cookie } = await loadPage(centre, SITE);
  const visitor = { ...SITE, ...VISITOR };
  const requests = {
    "Waiting page": { path: PAGE_PATH, headers: { ...BROWSER_HEADERS, ...visitor }, status: 429 },
    Poll: { path: STATUS_PATH, headers: { ...visitor, Cookie: cookie }, status: 200 },
  };

  let isOn = true;
  async function keepBusy() {
    while (isOn) {
      await ask(centre, STATUS_PATH, requests.Poll.headers);
      await sleep(BUSY_EVERY_MS);
    }
  }
  const busy = keepBusy();
  function stop() {
    isOn = false;
    return busy;
  }
  return { build, centre, requests, stop };
}

/**
 * Starts a process, makes one request, and returns each of the measures in milliseconds.
 * @param {() => Promise<import("../servers.js").Runtime>} start
 * @param {FirstRequest} request
 */
async function coldStart(start, { path, headers, status }) {
  const launchedAt = performance.now();
  const server = await start();
  const loading = 1000 * cpuSeconds(server.pid);
  const answer = await ask(server, path, headers);
  const time = performance.now() - launchedAt;
  const cpu = 1000 * cpuSeconds(server.pid);
  await server.kill();
  if (answer.status !== status) throw new Error(`${path}: ${answer.status} ${answer.body}`);
  return [time, cpu, loading, cpu - loading];
}

/** @param {number[][][]} builds Each build's rounds, with this build's first. */
function rowsOf(builds) {
  const columns = builds.map((rounds) => MEASURES.map((_, nth) => rounds.map((row) => row[nth])));
  const [ours, ...others] = columns;
  return [
    ...BUILDS.map(({ name }, side) => [name, ...columns[side].map((ms) => withQuartiles(ms))]),
    ...others.map((theirs, side) => [
      `This build ÷ ${BUILDS[side + 1].name}`,
      ...ours.map((ms, nth) => ratio(ms, theirs[nth])),
    ]),
  ];
}

/** @param {Build} build */
function sizeOf({ name, modules }) {
  const main = readFileSync(modules["build/index_bg.wasm"]).length;
  const gzipped = sum(Object.values(modules).map((file) => gzipSync(readFileSync(file)).length));
  return [name, figure(main / 1000), figure(gzipped / 1000)];
}
