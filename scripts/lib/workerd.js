// Runs a Worker straight on workerd, the Workers runtime, with no development proxy in between.

import { spawn } from "node:child_process";
import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { builtWorker } from "./project.js";
import { stateFolders, workerdConfig } from "./workerd-config.js";

/** The runtime that wrangler brings along. @type {string} */
const WORKERD = createRequire(import.meta.resolve("wrangler"))("workerd").default;

/** workerd drains on SIGTERM, and would wait for ever on an open stream or socket. */
const DRAIN_MS = 1000;

/**
 * @typedef {object} Runtime
 * @property {string} url
 * @property {number} port
 * @property {number} pid
 * @property {Promise<number | null>} exited The exit code; null after a signal.
 * @property {() => Promise<unknown>} stop Lets requests finish briefly, then ends the process.
 * @property {() => Promise<unknown>} kill Ends the process as a crash would.
 */

/**
 * Starts workerd on 127.0.0.1, and resolves once it listens.
 * @param {object} options
 * @param {string} options.state The folder for storage. Starting on it again carries on.
 * @param {number} [options.port] By default, any free one.
 * @param {Record<string, string | undefined>} [options.env] Variables and secrets; empty means unset.
 * @param {import("./project.js").Worker} [options.worker] By default, the release build.
 * @param {string[]} [options.flags] More of workerd's command-line flags.
 * @param {string[]} [options.launcher] A command that runs workerd in its own process, as taskset does.
 * @param {boolean} [options.quiet] Drops the Worker's log lines. Errors are still shown.
 * @returns {Promise<Runtime>}
 */
export async function startWorkerd({
  state,
  port = 0,
  env = {},
  worker = builtWorker(),
  flags = [],
  launcher = [],
  quiet = false,
}) {
  for (const folder of stateFolders(worker)) mkdirSync(join(state, folder), { recursive: true });
  const cwd = realpathSync(state);
  const variables = Object.keys(env).filter((name) => env[name]);
  writeFileSync(join(cwd, "workerd.capnp"), workerdConfig(worker, { state: cwd, port, variables }));

  // The Cache API's local backend is what needs --experimental.
  const args = ["serve", "workerd.capnp", "--experimental", "--control-fd=3", ...flags];
  const [program, ...rest] = [...launcher, WORKERD, ...args];
  const child = spawn(program, rest, {
    cwd,
    env: { ...process.env, ...env },
    stdio: ["ignore", quiet ? "ignore" : "inherit", "inherit", "pipe"],
  });
  /** @type {Promise<number | null>} */
  const exited = new Promise((resolve) => child.once("exit", resolve));

  const kill = () => {
    child.kill("SIGKILL");
    return exited;
  };
  const stop = () => {
    child.kill("SIGTERM");
    const timer = setTimeout(kill, DRAIN_MS);
    return exited.finally(() => clearTimeout(timer));
  };
  process.once("exit", kill);
  exited.then(() => process.off("exit", kill));

  const bound = await listeningPort(/** @type {import("node:stream").Readable} */ (child.stdio[3]));
  return {
    url: `http://127.0.0.1:${bound}`,
    port: bound,
    pid: Number(child.pid),
    exited,
    stop,
    kill,
  };
}

/**
 * @param {import("node:stream").Readable} control Where workerd reports events, one JSON line each.
 * @returns {Promise<number>}
 */
async function listeningPort(control) {
  for await (const line of createInterface(control)) {
    const { event, port } = JSON.parse(line);
    if (event === "listen") return port;
  }
  throw new Error("workerd stopped before it was listening; its own message is above");
}
