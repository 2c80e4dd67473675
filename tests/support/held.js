// Holds a connection for a visitor, by any transport, and keeps what comes over it.

import { once } from "node:events";
import http from "node:http";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import WebSocket from "ws";
import { eventually, sleep } from "./eventually.js";
import { API } from "./visitor.js";

/** The server would not open a stream or a socket. */
export class Refusal extends Error {
  constructor(response, problem) {
    super(problem.detail);
    this.status = response.statusCode;
    this.code = problem.code;
  }
}

/** Each resolves once open, with `close` and a promise `ended`, and pushes to `standings`. */
const TRANSPORTS = {
  async longPoll({ url, headers, visitor }, standings) {
    const abort = new AbortController();
    const ask = async () => {
      for (let last = visitor.standing; last.nextPollMs !== undefined;) {
        const options = { headers, signal: abort.signal };
        last = await (await fetch(`${url}/status?cursor=${last.revision}`, options)).json();
        standings.push(last);
        await sleep(last.nextPollMs ?? 0, undefined, options);
      }
    };
    return { ended: ask().catch(() => {}), close: () => abort.abort() };
  },

  async stream({ url, headers }, standings) {
    const [response] = await once(http.get(`${url}/stream`, { headers, agent: false }), "response");
    if (response.statusCode !== 200) throw new Refusal(response, await json(response));
    const lines = [];
    createInterface(response)
      .on("error", () => {})
      .on("line", (line) => {
        lines.push(line);
        if (line.startsWith("data:")) standings.push(JSON.parse(line.slice("data:".length)));
      });
    const ended = new Promise((resolve) => response.on("close", () => resolve(response.complete)));
    return { response, lines, ended, close: () => response.destroy() };
  },

  async socket({ url, headers, protocols }, standings) {
    // workerd can keep the TCP connection for seconds after the closing handshake.
    const socket = new WebSocket(`${url}/socket`, protocols, { headers, closeTimeout: 200 });
    const texts = [];
    socket.on("message", (data) => {
      const text = String(data);
      if (text.startsWith("{")) standings.push(JSON.parse(text));
      else texts.push(text);
    });
    const ended = new Promise((resolve) => socket.on("close", resolve));
    await new Promise((resolve, reject) => {
      socket.on("open", resolve).on("error", reject);
      socket.on("unexpected-response", async (_, response) => {
        reject(new Refusal(response, await json(response)));
      });
    });
    return { socket, texts, ended, close: () => socket.terminate() };
  },
};

export const HELD = Object.keys(TRANSPORTS);

/**
 * Opens a connection that lasts until test `t` ends. The ticket goes in its header, unless there are
 * `protocols`. `ended` gives a socket's close code, or whether a stream ended cleanly.
 */
export async function hold(t, transport, visitor, { headers, protocols } = {}) {
  const url = `${visitor.url}${API}/events/${visitor.event}`;
  if (!protocols) headers = { "Anteroom-Ticket": visitor.ticket, ...headers };
  const standings = [];
  const connection = await TRANSPORTS[transport]({ url, headers, protocols, visitor }, standings);
  t.after(connection.close);

  /** The first standing that has these fields. */
  const until = (fields = {}) => {
    const matches = (each) => Object.entries(fields).every(([key, value]) => each[key] === value);
    return eventually(() => standings.find(matches) ?? false, { intervalMs: 20 });
  };
  return { ...connection, standings, until };
}
