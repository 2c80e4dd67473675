// Runs a project's own Worker as `wrangler dev` would: Wrangler bundles it, simulates its bindings, and reloads it.

import { once } from "node:events";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { connect, createServer } from "node:net";
import { join, relative, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { ROOT, builtWorker } from "../scripts/lib/project.js";
import { TIMEOUT_MS } from "./api.js";
import { Fault } from "./fault.js";
import { until } from "./until.js";

/** @import { Unstable_Config } from "wrangler" */

/**
 * @typedef {object} Project
 * @property {Unstable_Config} config
 * @property {string} [environment] The name of the `[env.…]` that it was read for.
 * @property {Record<string, unknown>} variables Its `[vars]`, with those of `.dev.vars` on top.
 */

/** In the order in which Wrangler looks for them. */
const CONFIG_FILES = ["wrangler.json", "wrangler.jsonc", "wrangler.toml"];

const UPGRADE_GUIDE = "node_modules/anteroom/docs/guides/upgrade.md";

/**
 * Reads the project in the working directory. There is none unless its Worker has Anteroom inside.
 * @param {string} [environment]
 * @returns {Promise<Project | undefined>}
 */
export async function readProject(environment) {
  const file = CONFIG_FILES.find((name) => existsSync(name));
  // In a clone of Anteroom, the file describes the package's own Worker.
  if (!file || resolve() === ROOT) return undefined;
  // Wrangler takes a while to load, and no other command needs it.
  const wrangler = await import("wrangler");
  /** @type {Unstable_Config} */
  let config;
  try {
    config = wrangler.unstable_readConfig({ config: file, env: environment });
  } catch (error) {
    throw faultIn(file, error);
  }
  const bound = config.durable_objects.bindings.map(({ name }) => name);
  if (!bound.includes("DIRECTORY")) {
    console.log(`${file} does not bind Anteroom's objects, so its Worker is not run.`);
    return undefined;
  }
  const missing = Object.keys(builtWorker().objects).filter((name) => !bound.includes(name));
  if (missing.length > 0) {
    throw new Fault(
      `${file} has no binding for ${missing.join(" or ")}. Add the lines from ${UPGRADE_GUIDE}`,
    );
  }
  const { configPath, vars, secrets } = config;
  const bindings = wrangler.unstable_getVarsForDev(
    configPath,
    [],
    vars,
    environment,
    true,
    secrets,
  );
  const variables = Object.entries(bindings).map(([name, { value }]) => [name, value]);
  return { config, environment, variables: Object.fromEntries(variables) };
}

/**
 * Starts the project's `main` on 127.0.0.1, and resolves once it answers.
 * @param {Project} project
 * @param {object} options
 * @param {string} options.state The folder for storage.
 * @param {number} options.port
 * @param {Record<string, string>} options.secrets These go on top of the project's variables.
 * @param {string} [options.site] The server that gets the Worker's requests for its own host, as a zone's origin does.
 * @returns {Promise<Pick<import("../scripts/lib/workerd.js").Runtime, "url" | "exited" | "stop">>}
 */
export async function startProject({ config, environment }, { state, port, secrets, site }) {
  const { unstable_startWorker } = await import("wrangler");
  const main = relative("", config.main ?? "main");
  warnOfAssets(config);
  // Otherwise each start may wait for Cloudflare to say what `request.cf` would hold here.
  process.env.CLOUDFLARE_CF_FETCH_ENABLED ??= "false";
  // Otherwise it stores a trace of every request, which takes longer than the request does.
  process.env.X_LOCAL_OBSERVABILITY ??= "false";
  let runtimePort = 0;
  const url = await listenFor(port, () => runtimePort);
  const bindings = Object.entries(secrets).map(([name, value]) => [
    name,
    { type: "secret_text", value },
  ]);
  /** @type {Awaited<ReturnType<typeof unstable_startWorker>>} */
  const worker = await unstable_startWorker({
    config: config.configPath,
    env: environment,
    bindings: Object.fromEntries(bindings),
    build: { alias: { ...aliasIfNotInstalled(), ...config.alias } },
    sendMetrics: false,
    dev: {
      server: { hostname: "127.0.0.1", port: 0, secure: false },
      persist: resolve(state),
      inspector: false,
      // Even a binding that is marked `remote` is kept away from the team's account.
      remote: false,
      // Otherwise requests would seem to be for the host of the first route.
      inferOriginFromRoutes: false,
      outboundService: site ? (request) => sendOn(request, url, site) : undefined,
    },
  }).catch((error) => {
    throw faultIn(main, error);
  });

  worker.raw.on("reloadComplete", ({ proxyData }) => {
    runtimePort = Number(proxyData.userWorkerUrl.port);
  });
  // Wrangler would wait for the first build to be put right. After that, it keeps the last good one running.
  const hasFailed = once(worker.raw, "buildFailed").then(() => {
    throw new Error("its error is above");
  });
  const loaded = Promise.all([worker.url, once(worker.raw, "reloadComplete")]);
  await Promise.race([loaded, hasFailed]).catch((error) => {
    throw faultIn(main, error);
  });
  worker.raw.on("error", (event) => console.error(faultIn(main, event).message));
  const exited = new Promise((resolve) => worker.raw.once("teardown", () => resolve(0)));
  return { url: url.origin, exited, stop: () => worker.dispose() };
}

/**
 * Joins each connection straight to the runtime, and resolves to the address. Wrangler's own proxy takes more time than
 * the Worker does, and a load test's crowd brings it down.
 * @param {number} port
 * @param {() => number} runtimePort It may change when the Worker is reloaded.
 */
async function listenFor(port, runtimePort) {
  const reachRuntime = async () => {
    const runtime = connect({ host: "127.0.0.1", port: runtimePort(), noDelay: true });
    await once(runtime, "connect");
    return runtime;
  };
  const server = createServer({ noDelay: true }, (client) => {
    client.on("error", () => client.destroy());
    until(Date.now() + TIMEOUT_MS, reachRuntime)
      .then((runtime) => pipeline(client, runtime, client))
      .catch(() => client.destroy());
  });
  await once(server.listen({ host: "127.0.0.1", port, backlog: 4096 }), "listening");
  const bound = /** @type {import("node:net").AddressInfo} */ (server.address());
  return new URL(`http://127.0.0.1:${bound.port}`);
}

/**
 * Makes one of the Worker's fetches. One for its own address would come back to it for ever, so `site` gets that.
 * @param {any} request Miniflare's, as is the `fetch` that can also open a WebSocket.
 * @param {URL} own
 * @param {string} site
 */
function sendOn(request, own, site) {
  const { fetch, Request } = createRequire(import.meta.resolve("wrangler"))("miniflare");
  const { hostname, port, pathname, search } = new URL(request.url);
  const isOwn = port === own.port && /^(127\.0\.0\.1|(.+\.)?localhost)$/.test(hostname);
  const url = isOwn ? site + pathname + search : request.url;
  return fetch(new Request(url, request), { redirect: "manual" });
}

/** `init` can be run before the package is installed in its folder. */
function aliasIfNotInstalled() {
  try {
    createRequire(join(resolve(), "package.json")).resolve("anteroom/worker");
    return undefined;
  } catch {
    return { "anteroom/worker": builtWorker().modules[0] };
  }
}

/** @param {Unstable_Config} config */
function warnOfAssets({ assets }) {
  if (!assets?.directory || assets.run_worker_first) return;
  console.log("Assets are served before the gate. To guard them, set assets.run_worker_first.");
}

/**
 * @param {string} file
 * @param {any} error Wrangler's. It may only wrap its cause, which has a `location` if it is about a file's syntax.
 */
function faultIn(file, error) {
  const { message, location } = error.cause ?? error;
  return new Fault(`cannot run ${file}${location ? `, line ${location.line}` : ""}: ${message}`);
}
