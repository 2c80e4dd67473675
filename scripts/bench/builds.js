// The builds to measure: this checkout's, and those of the checkouts that COMPARE names.

import { existsSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { ROOT, builtWorker } from "../lib/project.js";
import { refuse, settings } from "./settings.js";

/** @typedef {import("../lib/project.js").Worker} Worker */
/** @typedef {ReturnType<typeof readBuild>} Build */

export const THIS_BUILD = readBuild("This build", ROOT);

export const BUILDS = [
  THIS_BUILD,
  ...settings.compare.map((root) => readBuild(root, resolve(root))),
];

/** @param {string} name A module in workers/. */
export const workerFile = (name) => join(import.meta.dirname, "workers", `${name}.js`);

/**
 * Lists modules in workers/ by the names under which they can import each other and a build.
 * @param {string[]} names
 */
export function workerModules(...names) {
  return Object.fromEntries(names.map(workerFile).map((file) => [relative(ROOT, file), file]));
}

/**
 * @param {string} name
 * @param {string} root
 */
function readBuild(name, root) {
  if (!existsSync(join(root, "build/index.js"))) refuse(`${root} has no build/index.js`);
  const release = builtWorker(root);
  // An earlier release may lack some of the modules.
  const files = release.modules.filter(existsSync);
  const modules = Object.fromEntries(files.map((file) => [`build/${basename(file)}`, file]));
  const classes = Object.values(release.objects);
  /** @type {Worker} */
  const worker = { ...release, services: [{ name: "worker", modules, classes }] };
  return { name, modules, classes, worker };
}
