// A data centre in one process, with a build's objects, a cache and a warm isolate, and fresh isolates
// in processes of their own. What a fresh isolate uses can then be measured apart from the rest.

import { workerModules } from "./builds.js";
import { start, startAnteroom } from "./servers.js";

/** @typedef {import("./builds.js").Build} Build */
/** @typedef {import("./servers.js").Anteroom} Anteroom */

/** Cache entries are named by the site's host, so every isolate has to be asked for the same one. */
export const SITE = { Host: "shop.example.com" };

/**
 * Starts the warm process, on the load's core.
 * @param {Build} build
 */
export function startDataCentre({ worker, modules, classes }) {
  const services = [
    { name: "worker", modules: workerModules("bridge"), calls: ["warm"] },
    { name: "warm", modules, classes },
  ];
  return startAnteroom({ worker: { ...worker, services }, launcher: [] });
}

/**
 * Starts an isolate that holds no object, and that uses the data centre's objects and cache.
 * @param {Build} build
 * @param {Anteroom} centre
 */
export function startIsolate({ worker, modules }, centre) {
  const services = [{ name: "worker", modules: { ...workerModules("edge"), ...modules } }];
  const env = {
    ...centre.secrets,
    BRIDGE: centre.url,
    OBJECTS: Object.keys(worker.objects).join(),
  };
  return start({ worker: { ...worker, objects: {}, services }, env });
}
