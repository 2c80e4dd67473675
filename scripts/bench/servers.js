// Starts what is measured: the release build, the bare Workers, and an origin for them to front.

import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { builtWorker } from "../lib/project.js";
import { newSecrets } from "../lib/secrets.js";
import { startWorkerd } from "../lib/workerd.js";
import { workerFile } from "./builds.js";
import { API } from "./clients/client.js";
import { ON_SERVER_CORE } from "./machine.js";

/** @typedef {import("../lib/workerd.js").Runtime} Runtime */
/** @typedef {Omit<Parameters<typeof startWorkerd>[0], "state">} Options */
/** @typedef {Awaited<ReturnType<typeof startAnteroom>>} Anteroom */
/** @typedef {{joined: number, admitted: number, active: number, held: number, roomCalls: number, rowsWritten: number}} Stats */

/** A private folder that lasts as long as this process. */
export const SCRATCH = mkdtempSync(join(tmpdir(), "anteroom-bench-"));
process.once("exit", () => rmSync(SCRATCH, { recursive: true, force: true, maxRetries: 3 }));

/** It runs in this process, and so never on the server's core. */
export const ORIGIN = await listen(
  createServer({ keepAliveTimeout: 0 }, (_, reply) => reply.end("ok")),
);

/** @type {Runtime[]} */
const running = [];

export const stopServers = () => Promise.all(running.splice(0).map((server) => server.kill()));

/** @param {Options} [options] */
export async function startAnteroom(options) {
  const secrets = newSecrets();
  const state = newState();
  const env = { ...options?.env, ...secrets };
  let server = await start({ ...options, state, env });
  let longestMs = 0;

  /**
   * The text of an answer from a path under /admin, which must be a success.
   * @param {string} path
   * @param {{method?: string, body?: string, headers?: Record<string, string>}} [init]
   */
  async function admin(path, init) {
    const headers = {
      Authorization: `Bearer ${secrets.ADMIN_TOKEN}`,
      "Content-Type": "application/json",
      ...init?.headers,
    };
    const sentAt = performance.now();
    const response = await fetch(`${server.url}${API}/admin${path}`, { ...init, headers });
    const text = await response.text();
    longestMs = Math.max(longestMs, performance.now() - sentAt);
    if (!response.ok) throw new Error(`${path}: ${response.status} ${text}`);
    return text;
  }

  /** @type {(method: string, path: string, json?: object) => Promise<any>} */
  const callEvent = async (method, path, json) =>
    JSON.parse(await admin(`/events/${path}`, { method, body: JSON.stringify(json) }));

  return {
    url: server.url,
    port: server.port,
    get pid() {
      return server.pid;
    },
    secrets,
    token: secrets.ADMIN_TOKEN,
    admin,
    /** @type {(event: string, settings: object) => Promise<unknown>} */
    createEvent: (event, settings) => callEvent("PUT", event, settings),
    /** @type {(event: string) => Promise<Stats>} */
    stats: (event) => callEvent("GET", `${event}/stats`),
    /** @type {(event: string) => Promise<{reminders: number, wakeUps: number, rowsRead: number}>} */
    deliveries: (event) => callEvent("GET", `${event}/deliveries`),
    /** @type {(event: string, count: number) => Promise<Stats>} */
    admit: (event, count) => callEvent("POST", `${event}/admit`, { count }),
    /** Returns the milliseconds of the longest admin request since this was last called. */
    takeLongestRequest() {
      const taken = longestMs;
      longestMs = 0;
      return taken;
    },
    /** Kills the runtime and starts it on the same storage and port. */
    async restart() {
      await server.kill();
      server = await start({ ...options, state, port: server.port, env });
    },
  };
}

/**
 * The release build, with the route `/_wasm` that reports the size of its memory.
 * @param {string[]} [flags]
 */
export function startMetered(flags) {
  const release = builtWorker();
  const modules = [workerFile("metered"), workerFile("wasm-meter"), ...release.modules];
  return startAnteroom({ worker: { ...release, modules }, flags });
}

/**
 * Starts a bare Worker under the same compatibility settings as the release build.
 * @param {"constant" | "batching" | "marking-proxy"} name
 * @param {Record<string, string>} [env]
 */
export function startBaseline(name, env) {
  /** @type {Record<string, string>} */
  const objects = name === "batching" ? { QUEUE: "Queue" } : {};
  return start({ worker: { ...builtWorker(), modules: [workerFile(name)], objects }, env });
}

/** An address on loopback that nothing listens on. */
export async function freeAddress() {
  const server = createServer();
  const { host } = new URL(await listen(server));
  await once(server.close(), "close");
  return host;
}

function newState() {
  return mkdtempSync(join(SCRATCH, "state-"));
}

/**
 * Starts workerd, on the server's core unless `launcher` is given.
 * @param {Options & {state?: string}} options
 */
export async function start({ env, state = newState(), launcher = ON_SERVER_CORE, ...options }) {
  const variables = { ORIGIN, ...env };
  const server = await startWorkerd({ ...options, state, launcher, env: variables, quiet: true });
  running.push(server);
  return server;
}

/** @param {import("node:http").Server} server */
async function listen(server) {
  server.on("connection", (socket) => socket.unref());
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return `http://127.0.0.1:${port}`;
}
