// Memory at steps through many joins, polls and dropped connections.

import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { EVENT, JOIN_PATH, call, repeat } from "../clients/client.js";
import { joinLoad, pollLoad } from "../loads.js";
import { residentBytes } from "../machine.js";
import { figure, progress, table } from "../report.js";
import { startMetered } from "../servers.js";
import { settings } from "../settings.js";
import { wrk } from "../wrk.js";

/** Resident memory rises and falls with V8's collector, so two readings would show no trend. */
const STEPS = 5;
/** Lets requests that were abandoned run to their end before a reading. */
const SETTLE_MS = 300;
/** Long enough for the server to start on a join, and shorter than a batch takes to come back. */
const HANG_UP_MS = 2;

export async function memory() {
  const server = await startMetered();
  const loads = { joins: await joinLoad(server), polls: await pollLoad(server) };

  /** @type {(string | number)[][]} */
  const rows = [];
  /** @type {(after: string, failed: number | "") => Promise<void>} */
  async function read(after, failed) {
    await sleep(SETTLE_MS);
    const { bytes, instances } = await call(`${server.url}/_wasm`);
    const { joined } = await server.stats(EVENT);
    const [resident, wasm] = [residentBytes(server.pid), bytes].map((n) => figure(n / 2 ** 20, 2));
    rows.push([after, resident, wasm, instances - 1, joined, failed]);
    progress(`after ${after}: ${resident} MiB resident, ${wasm} MiB of Wasm`);
  }

  const warmUp = { seconds: settings.warmUp };
  const [joins, polls] = [await wrk(loads.joins, warmUp), await wrk(loads.polls, warmUp)];
  await read("warm-up", joins.failed + polls.failed);

  for (const [name, load] of Object.entries(loads)) {
    for (let step = 0, total = 0; step < STEPS; step++) {
      const run = await wrk(load, { requests: Math.ceil(settings.memoryRequests / STEPS) });
      total += run.succeeded;
      await read(`${figure(total)} ${name}`, run.failed);
    }
  }
  for (let round = 1; round <= STEPS; round++) {
    await repeat(settings.drops, () => joinAndHangUp(server.port));
    await read(`${figure(round * settings.drops)} dropped connections`, "");
  }
  return [
    "Target: flat. The edge and all objects share one process and one Wasm memory here.",
    table(["After", "Resident MiB", "Wasm MiB", "Wasm restarts", "Joined", "Failed"], rows),
  ];
}

/** @param {number} port */
async function joinAndHangUp(port) {
  const socket = connect(port, "127.0.0.1");
  await once(socket, "connect");
  socket.write(`POST ${JOIN_PATH} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 0\r\n\r\n`);
  await sleep(HANG_UP_MS);
  // Waiting for the server to close its side keeps connections from piling up unread.
  await once(socket.end().resume(), "close");
}
