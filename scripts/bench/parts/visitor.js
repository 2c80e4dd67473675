// What one whole visitor costs, from the waiting page to the shop's. A crowd takes each step together.

import { once } from "node:events";
import WebSocket from "ws";
import { API, EVENT, PAGE_PATH, STATUS_PATH, call, loadPage, repeat } from "../clients/client.js";
import { pageLoad } from "../loads.js";
import { cpuSeconds } from "../machine.js";
import { sum, table } from "../report.js";
import { startAnteroom } from "../servers.js";
import { settings } from "../settings.js";

/** As many as the crowd benchmark's visitors make. */
const POLLS = 7;

/** The first crowds run code that V8 has yet to optimise. */
const CROWDS = 3;

/** @typedef {import("../servers.js").Anteroom} Anteroom */

export async function visitor() {
  const server = await startAnteroom();
  await pageLoad(server);
  for (let crowd = 1; crowd < CROWDS; crowd++) await play(server);

  const rows = await play(server);
  const total = ["All", ...[1, 2].map((column) => sum(rows.map((row) => Number(row[column]))))];
  return [
    `For each of ${settings.held} visitors. CPU time is that of every tier together.`,
    table(["Step", "Requests", "CPU, µs"], [...rows, total]),
  ];
}

/** @param {Anteroom} server */
async function play(server) {
  const count = settings.held;
  /** @type {(string | number)[][]} */
  const rows = [];
  /** @type {<T>(name: string, requests: number, work: () => Promise<T>) => Promise<T>} */
  const step = async (name, requests, work) => {
    const before = cpuSeconds(server.pid);
    const result = await work();
    rows.push([name, requests, (1e6 * (cpuSeconds(server.pid) - before)) / count]);
    return result;
  };
  /** @type {<T, U>(items: T[], task: (item: T) => Promise<U>) => Promise<U[]>} */
  const forEach = (items, task) => repeat(items.length, (nth) => task(items[nth]));
  /** @type {(path: string, Cookie?: string) => Promise<unknown>} */
  const get = async (path, Cookie = "") => {
    const response = await fetch(server.url + path, { headers: { Cookie } });
    if (!response.ok) throw new Error(`${path}: ${response.status}`);
    return response.arrayBuffer();
  };
  const poll = (/** @type {string} */ Cookie) =>
    call(server.url + STATUS_PATH, { headers: { Cookie } });

  const pages = await step("The waiting page", 1, () => repeat(count, () => loadPage(server)));
  const cookies = pages.map(({ cookie }) => cookie);
  const withScripts = pages[0].html.replaceAll(/<noscript.*?<\/noscript>/gs, "");
  const files = withScripts.match(/(?<=(?:src|href)=")\/_anteroom\/[^"]+/g) ?? [];
  await step("Its files", files.length, () =>
    forEach(cookies, () => Promise.all(files.map((it) => get(it)))),
  );
  await step("Polls", POLLS, () => forEach(Array(POLLS).fill(cookies).flat(), poll));
  await step("A socket, until its turn", 1, async () => {
    const held = await forEach(cookies, (cookie) => holdSocket(server, cookie));
    await server.admit(EVENT, count);
    await Promise.all(held.map(({ ended }) => ended));
  });
  const admitted = await step("The token", 1, () => forEach(cookies, poll));
  await step("The shop's page", 1, () =>
    forEach(admitted, ({ token }) => get(PAGE_PATH, `anteroom_token_${EVENT}=${token}`)),
  );
  return rows;
}

/**
 * @param {Anteroom} server
 * @param {string} Cookie
 */
async function holdSocket({ url }, Cookie) {
  const socket = new WebSocket(`${url}${API}/events/${EVENT}/socket`, { headers: { Cookie } });
  await once(socket, "open");
  const ended = new Promise((resolve) =>
    socket.on(
      "message",
      (/** @type {Buffer} */ data) => data.includes("ADMITTED") && resolve(socket.terminate()),
    ),
  );
  return { ended };
}
