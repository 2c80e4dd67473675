// The four transports side by side: delay, the Room's load, memory, a crash, and requests an hour.

import { setTimeout as sleep } from "node:timers/promises";
import { EVENT, JOIN_PATH, call, repeat } from "../client.js";
import { LONG_POLL_MS, holdWithoutReading, poll } from "../connections.js";
import { residentBytes } from "../machine.js";
import { figure, progress, quantile, sum, table } from "../report.js";
import { startMetered, stopServers } from "../servers.js";
import { settings } from "../settings.js";
import { Waiter } from "../waiter.js";

/** @typedef {import("../connections.js").Kind} Kind */
/** @typedef {import("../connections.js").Visitor} Visitor */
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
  const server = await startMetered();
  await server.createEvent(EVENT, SETTINGS);
  const first = await join(server);
  const visitors = await repeat(settings.held, () => join(server));
  if (kind === "poll") {
    const [, ...waiters] = await startWaiting(kind, [first, ...visitors]);
    await sleep(SETTINGS.poll.maxMs);
    const requests = await requestsAnHour(kind, visitors);
    return { ...(await admitAll(server, waiters)), ...requests };
  }

  const load = await openAndDrop(server, kind, visitors);
  const requests = await requestsAnHour(kind, visitors);
  const waiters = await startWaiting(kind, visitors);
  const crash = await crashUnder(server, waiters);
  const unread = holdWithoutReading(kind, first);
  await sleep(2 * SETTLE_MS);
  const delays = await admitAll(server, waiters);
  unread.destroy();
  return { ...delays, ...requests, ...load, ...crash };
}

/**
 * @param {Anteroom} server
 * @param {Waiter[]} waiters All but the first in line, who is admitted too.
 */
async function admitAll(server, waiters) {
  const calledAt = performance.now();
  await server.admit(EVENT, waiters.length + 1);
  const delays = await timesSince(calledAt, () => waiters.map((each) => each.admittedAt));
  for (const waiter of waiters) waiter.stop();
  const share = delays.filter((delay) => delay <= 1000).length / delays.length;
  return {
    "Heard within 1 s of `admit`": `${figure(100 * share, 1)}%`,
    "Delay p50, ms": quantile(delays, 0.5),
    "Delay p95, ms": quantile(delays, 0.95),
    "Never heard": delays.filter((delay) => delay === Infinity).length,
  };
}

/**
 * @param {Anteroom} server
 * @param {Kind} kind
 * @param {Visitor[]} visitors
 * @returns {Promise<Figures>}
 */
async function openAndDrop(server, kind, visitors) {
  /** @type {Figures} */
  const calls = {};
  const memory = [await readMemory(server)];
  const crowds = [visitors.slice(0, FEW), ...Array(ROUNDS).fill(visitors)];
  for (const crowd of crowds) {
    const waiters = await startWaiting(kind, crowd);
    calls[`Room calls/s, ${figure(crowd.length)} held`] ??= await roomCallsASecond(server);
    for (const waiter of waiters) waiter.stop();
    if (crowd === visitors) memory.push(await readMemory(server));
  }
  const series = (/** @type {"resident" | "wasm"} */ name) =>
    memory.map((reading) => figure(reading[name] / 2 ** 20, 1)).join(" → ");
  return {
    ...calls,
    "Resident MiB, before and after each drop": series("resident"),
    "Wasm MiB, before and after each drop": series("wasm"),
  };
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
    poll(each, `?cursor=${each.standing.revision}&waitMs=100`);
  const standings =
    kind === "poll"
      ? visitors.map(({ standing }) => standing)
      : await Promise.all(visitors.slice(0, AT_ONCE).map(ask));
  const pauseMs = sum(standings.map(({ nextPollMs }) => nextPollMs)) / standings.length;
  return { [name]: HOUR_MS / (pauseMs + (kind === "poll" ? 0 : LONG_POLL_MS)) };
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

/** @param {Anteroom} server */
async function readMemory({ url, pid }) {
  await sleep(SETTLE_MS / 2);
  return { wasm: (await call(`${url}/_wasm`)).bytes, resident: residentBytes(pid) };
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
