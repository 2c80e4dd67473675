// Pacing in front of a server with a fixed pool of workers, at a rate five times too high.

import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { API, EVENT, PAGE_PATH, getToken } from "../clients/client.js";
import { percent, progress, sum, table } from "../report.js";
import { startAnteroom } from "../servers.js";
import { settings } from "../settings.js";

const WORKERS = 8;
const WORK_MS = 100;
/** Requests that may wait for a worker. The rest get a 503. */
const BACKLOG = 16;
const CAPACITY = (WORKERS * 1000) / WORK_MS;
/** A visitor asks for a page about once a second, for about this long. */
const STAY_SECONDS = 30;
const LASTING_RATE = (CAPACITY * 60) / STAY_SECONDS;
const SETTLING_SECONDS = 120;

export async function pacing() {
  const seconds = SETTLING_SECONDS + settings.pacingDuration;
  const rows = await Promise.all([
    play("Without pacing", null, seconds),
    play("With pacing", {}, seconds),
  ]);
  return [
    `${WORKERS} workers serve ${CAPACITY} requests a second, which is ${LASTING_RATE} visitors a minute. ` +
      `The rate is ${5 * LASTING_RATE}. Figures are for the ${settings.pacingDuration} s after the first ${SETTLING_SECONDS}.`,
    table(["Sale", "Errors", "Capacity used"], [...rows, ["Target", "under 2%", "70% or more"]]),
  ];
}

/**
 * @param {string} name
 * @param {object | null} pacing
 * @param {number} seconds
 */
async function play(name, pacing, seconds) {
  const server = await startAnteroom({ env: { ORIGIN: await startPool() } });
  await server.createEvent(EVENT, { routes: ["/shop/*"], ratePerMinute: 5 * LASTING_RATE, pacing });
  const began = performance.now();
  const elapsed = () => (performance.now() - began) / 1000;
  const [served, failed] = [0, 0].map(() => Array(seconds).fill(0));

  /** @param {string} token */
  async function shop(token) {
    const headers = { "Anteroom-Token": token };
    const leavesAt = elapsed() + STAY_SECONDS * (0.5 + Math.random());
    while (elapsed() < Math.min(leavesAt, seconds)) {
      const second = Math.floor(elapsed());
      const [response] = await Promise.all([
        fetch(server.url + PAGE_PATH, { headers }),
        sleep(500 + 1000 * Math.random()),
      ]);
      await response.arrayBuffer();
      (response.ok ? served : failed)[second] += 1;
    }
    await fetch(`${server.url}${API}/events/${EVENT}/leave`, { method: "POST", headers });
  }

  // Each who gets in is replaced, so there is always a queue. The end of the run cuts them off.
  const queue = async () => {
    while (elapsed() < seconds) shop(await getToken(server)).catch(() => {});
  };
  for (let waiter = 0; waiter < 300; waiter++) queue().catch(() => {});

  for (let second = 10; second <= seconds; second += 10) {
    await sleep(1000 * (second - elapsed()));
    const [ok, errors] = [served, failed].map((it) => sum(it.slice(second - 12, second - 2)) / 10);
    progress(`${name}, ${second} s: ${ok} served and ${errors} failed a second`);
  }
  await sleep(2000);
  const [ok, errors] = [served, failed].map((it) => sum(it.slice(SETTLING_SECONDS)));
  return [name, percent(errors / (ok + errors)), percent(ok / settings.pacingDuration / CAPACITY)];
}

async function startPool() {
  /** @type {import("node:http").ServerResponse[]} */
  const backlog = [];
  let busy = 0;
  async function work() {
    busy += 1;
    for (let next; (next = backlog.shift()); next.end("ok")) await sleep(WORK_MS);
    busy -= 1;
  }
  const server = createServer({ keepAliveTimeout: 0 }, (_, response) => {
    if (backlog.length >= BACKLOG) return response.writeHead(503).end();
    backlog.push(response);
    if (busy < WORKERS) work();
  });
  server.on("connection", (socket) => socket.unref());
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
}
