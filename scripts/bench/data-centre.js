// A data centre in one process, with a build's objects, a cache and a warm isolate, and fresh isolates
// in processes of their own. What a fresh isolate uses can then be measured apart from the rest.

import { workerModules } from "./builds.js";
import { start, startAnteroom } from "./servers.js";

/** @typedef {import("./builds.js").Build} Build */
/** @typedef {import("./servers.js").Anteroom} Anteroom */

/** Cache entries are named by the site's host, so every isolate has to be asked for the same one. */
export const SITE = { Host: "shop.example.com" };

/**
 * Starts the warm process. Its isolate is the service `warm`.
 * @param {Build} build
 * @param {import("./servers.js").Options} options
 */
export function startDataCentre({ worker, modules, classes }, options) {
  const services = [
    { name: "worker", modules: workerModules("bridge"), calls: ["warm"] },
    { name: "warm", modules, classes },
  ];
  return startAnteroom({ ...options, worker: { ...worker, services } });
}

/**
 * Starts an isolate that holds no object, and that uses the data centre's objects and cache.
 * @param {Build} build
 * @param {Anteroom} centre
 * @param {string[]} [flags]
 */
export function startIsolate({ worker, modules }, centre, flags) {
  const wrapper = workerModules("edge", "wasm-meter");
  const services = [{ name: "worker", modules: { ...wrapper, ...modules } }];
  const env = {
    ...centre.secrets,
    BRIDGE: centre.url,
    OBJECTS: Object.keys(worker.objects).join(),
  };
  return start({ worker: { ...worker, objects: {}, services }, env, flags });
}
