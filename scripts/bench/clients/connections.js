// The four ways to wait, as lean as Node allows, so that one core can play thousands of visitors.

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { Agent, get } from "node:http";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import { API, EVENT } from "./client.js";

/** @typedef {{status: string, revision: number, position: number, nextPollMs: number}} Standing */
/** @typedef {{url: string, ticket: string, standing: Standing}} Visitor */
/** @typedef {keyof typeof TRANSPORTS} Kind */

/**
 * Keeps `visitor.standing` current, calling `heard` after each change, until the connection ends.
 * @typedef {(visitor: Visitor, heard: () => void, signal: AbortSignal) => Promise<unknown>} Transport
 */

const PATH = `${API}/events/${EVENT}`;
export const LONG_POLL_MS = 20_000;

/**
 * Like a browser, each visitor keeps their socket after an answer. Idle ones go before workerd's
 * five seconds are up, or a request could race with the close.
 */
const agent = new Agent({ keepAlive: true, maxFreeSockets: Infinity, timeout: 2000 });

/** @satisfies {Record<string, Transport>} */
export const TRANSPORTS = {
  async poll(visitor, heard, signal) {
    while (visitor.standing.status === "QUEUED") {
      await sleep(visitor.standing.nextPollMs, undefined, { signal });
      await poll(visitor, "", signal);
      heard();
    }
  },

  async longPoll(visitor, heard, signal) {
    while (visitor.standing.status === "QUEUED") {
      await poll(visitor, `?cursor=${visitor.standing.revision}&waitMs=${LONG_POLL_MS}`, signal);
      heard();
      await sleep(visitor.standing.nextPollMs ?? 0, undefined, { signal });
    }
  },

  async stream(visitor, heard, signal) {
    const lines = createInterface(await request(visitor, "stream", signal));
    lines.on("line", (line) => {
      if (!line.startsWith("data:")) return;
      visitor.standing = JSON.parse(line.slice("data:".length));
      heard();
    });
    await once(lines, "close");
  },

  async socket(visitor, heard, signal) {
    const socket = new WebSocket(`${visitor.url}${PATH}/socket`, ["anteroom", visitor.ticket]);
    signal.addEventListener("abort", () => socket.terminate());
    socket.on("message", (data) => {
      visitor.standing = JSON.parse(String(data));
      heard();
    });
    await once(socket, "close");
  },
};

/**
 * @param {Visitor} visitor
 * @param {string} [query]
 * @param {AbortSignal} [signal]
 */
export async function poll(visitor, query = "", signal) {
  const response = await request(visitor, `status${query}`, signal);
  return (visitor.standing = /** @type {Standing} */ (await json(response)));
}

/**
 * Opens a connection and never reads from it. Returns its socket.
 * @param {Kind} kind
 * @param {Visitor} visitor
 */
export function holdWithoutReading(kind, { url, ticket, standing }) {
  const { host, hostname, port } = new URL(url);
  const route = kind === "longPoll" ? `status?cursor=${standing.revision}` : kind;
  const head = [`GET ${PATH}/${route} HTTP/1.1`, `Host: ${host}`, `Anteroom-Ticket: ${ticket}`];
  if (kind === "socket") {
    const key = `Sec-WebSocket-Key: ${randomBytes(16).toString("base64")}`;
    head.push("Connection: Upgrade", "Upgrade: websocket", "Sec-WebSocket-Version: 13", key);
  }
  const socket = connect(Number(port), hostname).pause();
  socket.on("error", () => {}).write(`${head.join("\r\n")}\r\n\r\n`);
  return socket;
}

/**
 * @param {Visitor} visitor
 * @param {string} route
 * @param {AbortSignal} [signal]
 * @returns {Promise<import("node:http").IncomingMessage>}
 */
function request({ url, ticket }, route, signal) {
  return new Promise((resolve, reject) => {
    const options = { agent, signal, headers: { "Anteroom-Ticket": ticket } };
    get(`${url}${PATH}/${route}`, options, (response) => {
      if (response.statusCode === 200) resolve(response);
      else reject(new Error(`${route}: ${response.resume().statusCode}`));
    }).on("error", reject);
  });
}
