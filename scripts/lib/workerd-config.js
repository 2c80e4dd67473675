// Describes one Worker in workerd's own configuration language, Cap'n Proto text.

import { relative } from "node:path";
import { ROOT } from "./project.js";

/** Folders inside the state folder. workerd expects them to exist. */
export const STATE_FOLDERS = ["objects", "cache"];

const quote = JSON.stringify;

/**
 * The text of a config file for `state`, which must also be workerd's working directory.
 * @param {import("./project.js").Worker} worker
 * @param {{state: string, port: number, variables: string[]}} options
 *   Only the names of `variables` are written; workerd reads their values from its environment.
 */
export function workerdConfig(worker, { state, port, variables }) {
  const modules = worker.modules.map((file) => {
    const kind = file.endsWith(".wasm") ? "wasm" : "esModule";
    return `(name = ${quote(relative(ROOT, file))}, ${kind} = embed ${quote(relative(state, file))})`;
  });
  const classes = Object.values(worker.objects);
  const serviceOf = (/** @type {string} */ className) => (worker.apart ? className : "worker");
  const bindings = [
    ...variables.map((name) => `(name = ${quote(name)}, fromEnvironment = ${quote(name)})`),
    ...Object.entries(worker.objects).map(([name, className]) => {
      const namespace = `(className = ${quote(className)}, serviceName = ${quote(serviceOf(className))})`;
      return `(name = ${quote(name)}, durableObjectNamespace = ${namespace})`;
    }),
  ];
  const services = [...new Set(["worker", ...classes.map(serviceOf)])].map((service) => {
    const namespaces = classes
      .filter((name) => serviceOf(name) === service)
      .map((name) => `(className = ${quote(name)}, uniqueKey = ${quote(name)}, enableSql = true)`);
    return `(name = ${quote(service)}, worker = (
      modules = [${modules.join(", ")}],
      compatibilityDate = ${quote(worker.compatibilityDate)},
      compatibilityFlags = ${quote(worker.compatibilityFlags)},
      bindings = [${bindings.join(", ")}],
      durableObjectNamespaces = [${namespaces.join(", ")}],
      durableObjectStorage = (localDisk = "objects"),
      cacheApiOutbound = "cache",
    ))`;
  });

  return `using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  sockets = [(name = "http", address = "127.0.0.1:${port}", http = (), service = "worker")],
  services = [
    ${services.join(",\n    ")},
    (name = "objects", disk = (path = "objects", writable = true)),
    (name = "cache", cache = (path = "cache")),
    # A local origin is on a private address, which workerd refuses by default.
    (name = "internet", network = (
      allow = ["public", "private"],
      tlsOptions = (trustBrowserCas = true),
    )),
  ],
);
`;
}
