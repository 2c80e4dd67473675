// Memory and time at the largest sizes that Anteroom accepts. Local workerd enforces no limit of Cloudflare's.

import { THIS_BUILD, workerModules } from "../builds.js";
import { ask, call } from "../clients/client.js";
import { startDataCentre, startIsolate } from "../data-centre.js";
import { inspect } from "../inspector.js";
import { CASES } from "../limits/cases.js";
import { whileRepeating } from "../limits/watching.js";
import { figure, progress, table } from "../report.js";
import { freeAddress, stopServers } from "../servers.js";
import { choose, settings } from "../settings.js";

/** @typedef {import("../servers.js").Anteroom} Anteroom */
/** @typedef {(string | number)[]} Row */

const CHOSEN = choose("CASES", CASES);

const METERED = {
  ...THIS_BUILD,
  modules: { ...workerModules("metered", "wasm-meter"), ...THIS_BUILD.modules },
};

const STEP_HEADINGS = ["Step", "Result", "Longest request, ms", "Longest stall, ms", "Wasm MB"];
const ISOLATE_HEADINGS = ["Isolate", "Wasm MB", "Heap MB", "Together"];

/** @param {number} bytes */
const megabytes = (bytes) => figure(bytes / 1e6, 1);

export async function limits() {
  const blocks = [`At ${settings.scale} of the full sizes. Cloudflare allows an isolate 128 MB.`];
  for (const [name, prepare] of CHOSEN) {
    blocks.push(`### ${name}`, ...(await play(prepare).catch((error) => [describe(error)])));
    await stopServers();
  }
  return blocks;
}

/** @param {import("../limits/cases.js").Case} prepare */
async function play(prepare) {
  const inspector = await freeAddress();
  const server = await startDataCentre(METERED, { flags: [`--inspector-addr=${inspector}`] });
  const steps = [];
  for (const [name, step] of Object.entries(await prepare(server))) {
    const row = [name, ...(await take(step, server))];
    progress(row.map((cell) => (typeof cell === "number" ? figure(cell) : cell)).join(" | "));
    steps.push(row);
  }
  const failure = (/** @type {unknown} */ error) => [describe(error), "", ""];
  const isolates = [
    ["The one with every object", ...(await weigh(server, inspector, "warm").catch(failure))],
    ["A fresh one, after an unguarded page", ...(await weighFreshIsolate(server).catch(failure))],
  ];
  return [table(STEP_HEADINGS, steps), table(ISOLATE_HEADINGS, isolates)];
}

/**
 * Takes a step, and meanwhile keeps asking the isolate for its memory. The isolate has one thread, so the
 * longest wait for that answer is about the longest piece of work that it did without a break.
 * @param {() => Promise<string | void>} step
 * @param {Anteroom} server
 * @returns {Promise<Row>}
 */
async function take(step, server) {
  server.takeLongestRequest();
  // A stall may outlast the patience of `call`.
  const probe = async () => (await fetch(`${server.url}/_wasm`)).json();
  const { result, longestMs } = await whileRepeating(probe, () => step().catch(describe));
  const bytes = await wasmBytes(server).catch(() => NaN);
  return [result ?? "", server.takeLongestRequest() || "", longestMs, megabytes(bytes)];
}

/** @param {Anteroom} centre */
async function weighFreshIsolate(centre) {
  const inspector = await freeAddress();
  const isolate = await startIsolate(THIS_BUILD, centre, [`--inspector-addr=${inspector}`]);
  const { status, body } = await ask(isolate, "/about", { Host: new URL(centre.url).host });
  if (status !== 200) throw new Error(`${status} ${body}`);
  return weigh(isolate, inspector, "worker");
}

/**
 * Wasm memory cannot shrink, so its size is also its peak. The heap is what a collection leaves.
 * @param {{url: string}} server
 * @param {string} inspector
 * @param {string} service
 */
async function weigh(server, inspector, service) {
  const wasm = await wasmBytes(server);
  const send = await inspect(inspector, service);
  // An idle workerd may never get round to the collection, so it is kept awake.
  await whileRepeating(
    () => wasmBytes(server),
    () => send("HeapProfiler.collectGarbage"),
  );
  const { usedSize } = await send("Runtime.getHeapUsage");
  return [wasm, usedSize, wasm + usedSize].map(megabytes);
}

/**
 * @param {{url: string}} server
 * @returns {Promise<number>}
 */
const wasmBytes = async ({ url }) => (await call(`${url}/_wasm`)).bytes;

/** @param {unknown} error */
function describe(error) {
  const message = error instanceof Error ? error.message : `${error}`;
  return `FAILED: ${message.replaceAll(/[\s|]+/g, " ").slice(0, 300)}`;
}
