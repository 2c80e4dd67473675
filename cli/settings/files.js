// Reads the files of events and pools, and fills in what they take from the environment.

import { existsSync, readFileSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { parseDocument } from "yaml";
import { Fault } from "../fault.js";
import { isObject, nameOf } from "./leaves.js";

/**
 * @typedef {object} EventFile
 * @property {string} file
 * @property {"event" | "pool"} kind
 * @property {string} id
 * @property {Record<string, any>} settings
 * @property {Set<string>} fromEnvironment The paths of values that are never printed.
 */

/**
 * @typedef {object} Options
 * @property {string} [standIn] The text for any variable that is not set.
 * @property {boolean} [mayBeEmpty] Whether the usual folders may hold no file.
 */

export const FOLDER = "events";

/** A file in a folder of this name is a pool's. */
const POOLS = "pools";

/**
 * Returns the pools' files first, since an event needs its pool to be there.
 * @param {string[]} paths Of files or folders.
 * @param {Options} [options]
 */
export function readEventFiles(paths, options = {}) {
  const places = paths.length > 0 ? paths : usualFolders();
  const names = places.flatMap(filesAt);
  const empty = paths.find((path) => filesAt(path).length === 0);
  if (empty || (names.length === 0 && !options.mayBeEmpty))
    throw new Fault(
      `there is no event file in ${empty ?? `${FOLDER}/`}; its name would end in .json`,
    );
  const files = names.map((name) => read(name, options));
  for (const [name, [first, second]] of Map.groupBy(files, (it) => `${it.kind} ${it.id}`)) {
    if (second) throw new Fault(`${first.file} and ${second.file} are both for the ${name}`);
  }
  return files.toSorted((a, b) => Number(b.kind === "pool") - Number(a.kind === "pool"));
}

const usualFolders = () => [POOLS, FOLDER].filter((folder) => existsSync(folder));

/** @param {string} path */
function filesAt(path) {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path)
    .filter((name) => /^[^.].*\.json$/i.test(name))
    .map((name) => join(path, name));
}

/**
 * @param {string} file
 * @param {Options} options
 * @returns {EventFile}
 */
function read(file, { standIn }) {
  const fromEnvironment = new Set();
  /** @type {(value: unknown, path: string[]) => any} */
  const fillIn = (value, path) => {
    // A list is one setting, so its items share its path.
    if (Array.isArray(value)) return value.map((item) => fillIn(item, path));
    if (!isObject(value)) return value;
    if (path.length === 0 || typeof value.env !== "string") {
      return Object.fromEntries(
        Object.entries(value).map(([name, it]) => [name, fillIn(it, [...path, name])]),
      );
    }
    fromEnvironment.add(path.join("/"));
    // A secret that was pasted into CI, or read from a file, often ends in a line break.
    const text = process.env[value.env]?.replace(/[\r\n]+$/, "") || standIn;
    if (!text)
      throw new Fault(`${file}: ${nameOf(path.join("/"))}: the variable ${value.env} is not set`);
    return text;
  };
  const settings = fillIn(parse(file), []);
  if (!isObject(settings)) throw new Fault(`${file}: must hold one JSON object`);
  delete settings.$schema;
  delete settings.applied;
  const kind = basename(dirname(resolve(file))) === POOLS ? "pool" : "event";
  return { file, kind, id: basename(file).replace(/\.json$/i, ""), settings, fromEnvironment };
}

/** @param {string} file */
function parse(file) {
  const bytes = readFileSync(file);
  let text, settings;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    settings = JSON.parse(text);
  } catch (error) {
    throw new Fault(`${file}: is not JSON in UTF-8: ${/** @type {Error} */ (error).message}`);
  }
  // A bad merge can leave a name in twice. JSON.parse keeps the last, and a YAML parser notices.
  const repeat = parseDocument(text).errors.find(({ code }) => code === "DUPLICATE_KEY");
  if (repeat) throw new Fault(`${file}: line ${repeat.linePos?.[0].line} repeats a name`);
  return settings;
}
