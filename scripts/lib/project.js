// Where the project is, and what wrangler.toml says about its Worker.

import { readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { parse } from "smol-toml";

/**
 * @typedef {object} Worker
 * @property {string[]} modules Files, the entry first. They import each other by relative path.
 * @property {Record<string, string>} objects Durable Object class names, by binding.
 * @property {string} compatibilityDate
 * @property {string[]} compatibilityFlags
 * @property {Service[]} [services] Its isolates, if it has more than one. Requests go to `worker`.
 */

/**
 * @typedef {object} Service
 * @property {string} name
 * @property {Record<string, string>} [modules] Files by module name, if not the Worker's own.
 * @property {string[]} [classes] The objects that live in it.
 * @property {string[]} [calls] Other services, which it finds in `env` by their names.
 * @property {string} [cache] The folder of its Cache API.
 */

/**
 * @typedef {object} WranglerConfig
 * @property {string} main
 * @property {string} compatibility_date
 * @property {string[]} [compatibility_flags]
 * @property {{bindings: {name: string, class_name: string}[]}} durable_objects
 */

export const ROOT = resolve(import.meta.dirname, "../..");

export function wranglerConfig(root = ROOT) {
  const toml = readFileSync(join(root, "wrangler.toml"), "utf8");
  return /** @type {WranglerConfig} */ (/** @type {unknown} */ (parse(toml)));
}

/**
 * The release build, as it would be deployed.
 * @param {string} [root] The checkout that holds it.
 * @returns {Worker}
 */
export function builtWorker(root = ROOT) {
  const config = wranglerConfig(root);
  const entry = join(root, config.main);
  return {
    modules: [
      entry,
      ...["index_bg.wasm", "objects.wasm", "sandbox.wasm"].map((name) =>
        join(dirname(entry), name),
      ),
    ],
    objects: Object.fromEntries(config.durable_objects.bindings.map((b) => [b.name, b.class_name])),
    compatibilityDate: config.compatibility_date,
    compatibilityFlags: config.compatibility_flags ?? [],
  };
}
