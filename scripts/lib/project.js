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
 * @property {boolean} [apart] Gives the edge and each class of object an isolate of its own.
 */

/**
 * @typedef {object} WranglerConfig
 * @property {string} main
 * @property {string} compatibility_date
 * @property {string[]} [compatibility_flags]
 * @property {{bindings: {name: string, class_name: string}[]}} durable_objects
 */

export const ROOT = resolve(import.meta.dirname, "../..");

/**
 * The release build, as it would be deployed.
 * @returns {Worker}
 */
export function builtWorker() {
  const toml = readFileSync(join(ROOT, "wrangler.toml"), "utf8");
  const config = /** @type {WranglerConfig} */ (/** @type {unknown} */ (parse(toml)));
  const entry = join(ROOT, config.main);
  return {
    modules: [
      entry,
      ...["index_bg.wasm", "sandbox.wasm"].map((name) => join(dirname(entry), name)),
    ],
    objects: Object.fromEntries(config.durable_objects.bindings.map((b) => [b.name, b.class_name])),
    compatibilityDate: config.compatibility_date,
    compatibilityFlags: config.compatibility_flags ?? [],
  };
}
