// The four transports side by side: delay, the Room's load, memory, a crash, and requests an hour.

import { setTimeout as sleep } from "node:timers/promises";
import { EVENT, JOIN_PATH, call, repeat } from "../clients/client.js";
import { LONG_POLL_MS, holdWithoutReading, poll } from "../clients/connections.js";
import { inspect } from "../inspector.js";
import { residentBytes } from "../machine.js";
import { figure, progress, quantile, sum, table } from "../report.js";
import { freeAddress, startAnteroom, startMetered, stopServers } from "../servers.js";
import { settings } from "../settings.js";
import { Waiter } from "../clients/waiter.js";

/** @typedef {import("../clients/connections.js").Kind} Kind */
/** @typedef {import("../clients/connections.js").Visitor} Visitor */
/** @typedef {import("../servers.js").Anteroom} Anteroom */
/** @typedef {Record<string, string | number>} Figures */

/** @type {Kind[]} */
const KINDS = ["poll", "longPoll", "stream", "socket"];
/** Polls come every few seconds, as they do near the front of a queue that moves. */
const SETTINGS = { ratePerMinute: 0, poll: { minMs: 1000, maxMs: 5000 } };
const FEW = 20;
const ROUNDS = 3;
/** Connections open this many at a time, so that the listening socket's backlog does not overflow. */
const AT_ONCE = 100;
const SETTLE_MS = 1000;
const SAMPLE_MS = 1500;
const GIVE_UP_MS = 12_000;
/** A drop shows when a long poll's wait ends, or at a stream's second heartbeat. */
const LET_GO_MS = 40_000;

const HOUR_MS = 3_600_000;
/** The shortest life of a stream or a socket: 500 messages, 3 s apart. */
const CONNECTION_MS = 500 * 3000;

export async function held() {
  /** @type {Figures[]} */
  const columns = [];
  for (const kind of KINDS) {
    progress(`${figure(settings.held)} visitors wait by ${kind}`);
    columns.push(await measure(kind));
    await stopServers();
  }
  const names = [...new Set(columns.toReversed().flatMap(Object.keys))];
  return [
    `${figure(settings.held)} visitors, all admitted at once. Target: 95% hear within 1 s when held.`,
    table(
      ["", ...KINDS],
      names.map((name) => [name, ...columns.map((column) => column[name] ?? "")]),
    ),
  ];
}

/**
 * @param {Kind} kind
 * @returns {Promise<Figures>}
 */
async function measure(kind) {
  const server = await startAnteroom();
  await server.createEvent(EVENT, SETTINGS);
  const { first, visitors } = await lineUp(server);
  const requests = await requestsAnHour(kind, visitors);
  const waiters = await startWaiting(kind, visitors);
  const crash = kind === "poll" ? {} : await crashUnder(server, waiters);
  const cold = await admitAll(server, kind, first, waiters);

  const warm = [];

  for (let round = 0; round < ROUNDS; round++) {
    const { first, visitors } = await lineUp(server);
    warm.push(...(await admitAll(server, kind, first, await startWaiting(kind, visitors))));
  }
  await stopServers();
  return {
    "Heard within 1 s of `admit`": withinASecond(warm),
    "Delay p50, ms": quantile(warm, 0.5),
    "Delay p95, ms": quantile(warm, 0.95),
    "The runtime's first admissions: within 1 s": withinASecond(cold),
    "The runtime's first admissions: p95, ms": quantile(cold, 0.95),
    "Never heard": [...cold, ...warm].filter((delay) => delay === Infinity).length,
    ...requests,
    ...(kind === "poll" ? {} : await openAndDrop(kind)),
    ...crash,
  };
}

/** @param {number[]} delays */
function withinASecond(delays) {
  return `${figure((100 * delays.filter((delay) => delay <= 1000).length) / delays.length, 1)}%`;
}

/**
 * Returns how long each waiter took to hear.
 * @param {Anteroom} server
 * @param {Kind} kind
 * @param {Visitor} first Ahead of the waiters. If their connection is held, they never read it.
 * @param {Waiter[]} waiters
 */
async function admitAll(server, kind, first, waiters) {
  const unread = kind === "poll" ? undefined : holdWithoutReading(kind, first);
  if (!unread) await startWaiting(kind, [first]);
  await sleep(unread ? 2 * SETTLE_MS : SETTINGS.poll.maxMs);
  const calledAt = performance.now();
  await server.admit(EVENT, waiters.length + 1);
  const delays = await timesSince(calledAt, () => waiters.map((each) => each.admittedAt));
  for (const waiter of waiters) waiter.stop();
  unread?.destroy();
  return delays;
}

/**
 * On a runtime of its own, since the inspector that weighs the heap would slow the others.
 * @param {Kind} kind
 * @returns {Promise<Figures>}
 */
async function openAndDrop(kind) {
  const address = await freeAddress();
  const server = await startMetered([`--inspector-addr=${address}`]);
  const send = await inspect(address);
  await server.createEvent(EVENT, SETTINGS);
  const { visitors } = await lineUp(server);

  async function weigh() {
    await send("HeapProfiler.collectGarbage");
    const { usedSize: heap } = await send("Runtime.getHeapUsage");
    const { bytes: wasm } = await call(`${server.url}/_wasm`);
    return { heap, wasm, resident: residentBytes(server.pid) };
  }

  /** @type {Figures} */
  const calls = {};
  const [during, after] = /** @type {Awaited<ReturnType<typeof weigh>>[][]} */ ([[], []]);
  for (const crowd of [visitors.slice(0, FEW), ...Array(ROUNDS).fill(visitors)]) {
    const waiters = await startWaiting(kind, crowd);
    calls[`Room calls/s, ${figure(crowd.length)} held`] ??= await roomCallsASecond(server);
    during.push(await weigh());
    for (const waiter of waiters) waiter.stop();
    await untilLetGo(server);
    after.push(await weigh());
  }
  const mib = (/** @type {number} */ bytes) => figure(bytes / 2 ** 20, 1);
  const series = (/** @type {keyof (typeof after)[0]} */ name) =>
    after.map((reading) => mib(reading[name])).join(" → ");
  return {
    ...calls,
    "Heap MiB, while held": mib(Math.max(...during.map(({ heap }) => heap))),
    "Heap MiB, before and after each drop": series("heap"),
    "Wasm MiB, likewise": series("wasm"),
    "Resident MiB, likewise": series("resident"),
  };
}

/** @param {Anteroom} server */
async function untilLetGo(server) {
  const giveUpAt = performance.now() + LET_GO_MS;
  do {
    if (performance.now() > giveUpAt) throw new Error("relays still hold dropped connections");
    await sleep(SETTLE_MS);
  } while ((await server.stats(EVENT)).held > 0);
}

/**
 * @param {Anteroom} server
 * @param {Waiter[]} waiters
 */
async function crashUnder(server, waiters) {
  const places = () => waiters.map(({ visitor }) => visitor.standing.position);
  const before = places();
  for (const waiter of waiters) waiter.backAt = Infinity;
  const killedAt = performance.now();
  await server.restart();
  const returns = await timesSince(killedAt, () => waiters.map((each) => each.backAt));
  const lost = places().filter((place, i) => place !== before[i] || returns[i] === Infinity);
  const seconds = [0, 0.5, 1].map((share) => figure(quantile(returns, share) / 1000, 1));
  return {
    "Places lost in a crash": lost.length,
    "Back after the crash, s: first, median, last": seconds.join(", "),
  };
}

/**
 * Worked out from the pauses that the server asks for, not counted over an hour.
 * @param {Kind} kind
 * @param {Visitor[]} visitors
 */
async function requestsAnHour(kind, visitors) {
  const name = "Requests in a waiting hour";
  // Each connection comes after one plain poll.
  if (kind === "stream" || kind === "socket") return { [name]: (2 * HOUR_MS) / CONNECTION_MS };
  const ask = (/** @type {Visitor} */ each) =>
    poll(each, kind === "poll" ? "" : `?cursor=${each.standing.revision}&waitMs=100`);
  const step = Math.ceil(visitors.length / AT_ONCE);
  const standings = await Promise.all(visitors.filter((_, index) => index % step === 0).map(ask));
  const pauseMs = sum(standings.map(({ nextPollMs }) => nextPollMs)) / standings.length;
  return { [name]: HOUR_MS / (pauseMs + (kind === "poll" ? 0 : LONG_POLL_MS)) };
}

/** @param {Anteroom} server */
async function lineUp(server) {
  return { first: await join(server), visitors: await repeat(settings.held, () => join(server)) };
}

/**
 * @param {Anteroom} server
 * @returns {Promise<Visitor>}
 */
async function join({ url }) {
  const standing = await call(url + JOIN_PATH, { method: "POST" });
  return { url, ticket: standing.ticket, standing };
}

/**
 * Each visitor polls and then waits, as the client module does.
 * @param {Kind} kind
 * @param {Visitor[]} visitors
 */
async function startWaiting(kind, visitors) {
  const waiters = [];
  for (let start = 0; start < visitors.length; start += AT_ONCE) {
    const batch = visitors.slice(start, start + AT_ONCE);
    await Promise.all(batch.map((visitor) => poll(visitor)));
    waiters.push(...batch.map((visitor) => new Waiter(kind, visitor)));
  }
  await sleep(SETTLE_MS);
  return waiters;
}

/** @param {Anteroom} server */
async function roomCallsASecond(server) {
  const before = await server.stats(EVENT);
  const started = performance.now();
  await sleep(SAMPLE_MS);
  // Less the call that asks.
  const calls = (await server.stats(EVENT)).roomCalls - before.roomCalls - 1;
  return (1000 * calls) / (performance.now() - started);
}

/**
 * Waits until all the times are known, and gives them from `start`. One that never came is infinite.
 * @param {number} start
 * @param {() => number[]} times
 */
async function timesSince(start, times) {
  while (times().includes(Infinity) && performance.now() < start + GIVE_UP_MS) await sleep(100);
  return times().map((time) => time - start);
}
