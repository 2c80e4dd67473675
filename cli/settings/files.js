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
 * @property {string[]} hidden The texts that came from the environment.
 * @property {string[]} unset The names of the settings whose variable is not set.
 * @property {string[]} mistakes What is wrong with it, as far as can be seen without the Worker.
 * @property {boolean} isReadable If not, its settings are empty.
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
 * Reads the files, and throws if any has a mistake.
 * @param {string[]} paths Of files or folders.
 * @param {Options} [options]
 */
export function readEventFiles(paths, options) {
  const files = inspectEventFiles(paths, options);
  const mistakes = files.flatMap((source) => linesAbout(source, source.mistakes));
  if (mistakes.length > 0) throw new Fault(mistakes.join("\n"));
  return files;
}

/**
 * Reads the files, and lists the mistakes of each. The pools' come first, since an event needs its pool to be there.
 * @param {string[]} paths Of files or folders.
 * @param {Options} [options]
 */
export function inspectEventFiles(paths, options = {}) {
  const names = (paths.length > 0 ? paths : usualFolders()).flatMap(filesAt);
  const empty = paths.find((path) => filesAt(path).length === 0);
  if (empty || (names.length === 0 && !options.mayBeEmpty))
    throw new Fault(`there is no event file, such as summer.json, in ${empty ?? `${FOLDER}/`}`);
  const files = names.map((name) => read(name, options));
  for (const [name, [first, ...others]] of Map.groupBy(files, ({ kind, id }) => `${kind} ${id}`)) {
    for (const other of others) other.mistakes.push(`${first.file} is also for the ${name}`);
  }
  return files.toSorted((a, b) => Number(b.kind === "pool") - Number(a.kind === "pool"));
}

/** @type {(source: EventFile, mistakes: string[]) => string[]} */
export const linesAbout = ({ file }, mistakes) => mistakes.map((mistake) => `${file}: ${mistake}`);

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
  const { document, mistakes } = parse(file);
  /** @type {EventFile} */
  const source = {
    file,
    kind: basename(dirname(resolve(file))) === POOLS ? "pool" : "event",
    id: basename(file).replace(/\.json$/i, ""),
    settings: {},
    fromEnvironment: new Set(),
    hidden: [],
    unset: [],
    mistakes,
    isReadable: Boolean(document),
  };
  /** @type {(value: unknown, path: string[]) => any} */
  const fillIn = (value, path) => {
    // A list is one setting, so its items share its path.
    if (Array.isArray(value)) return value.map((item) => fillIn(item, path));
    if (!isObject(value)) return value;
    if (path.length === 0 || typeof value.env !== "string") {
      return Object.fromEntries(
        Object.entries(value).map(([name, inner]) => [name, fillIn(inner, [...path, name])]),
      );
    }
    source.fromEnvironment.add(path.join("/"));
    // A secret that was pasted into CI, or read from a file, often ends in a line break.
    const text = process.env[value.env]?.replace(/[\r\n]+$/, "");
    if (text) source.hidden.push(text);
    if (text || standIn) return text || standIn;
    const name = nameOf(path.join("/"));
    source.unset.push(name);
    mistakes.push(`${name}: the variable ${value.env} is not set`);
    return "";
  };
  source.settings = fillIn(document ?? {}, []);
  delete source.settings.$schema;
  delete source.settings.applied;
  return source;
}

/**
 * @param {string} file
 * @returns {{document?: Record<string, unknown>, mistakes: string[]}}
 */
function parse(file) {
  const bytes = readFileSync(file);
  let text, document;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    document = JSON.parse(text);
  } catch (error) {
    const cause = /** @type {Error} */ (error).message.replace(/\s+/g, " ");
    return { mistakes: [`is not JSON in UTF-8: ${cause}`] };
  }
  if (!isObject(document)) return { mistakes: ["must hold one JSON object"] };
  // A bad merge can leave a name in twice. JSON.parse keeps the last, and a YAML parser notices.
  const repeats = parseDocument(text).errors.filter(({ code }) => code === "DUPLICATE_KEY");
  const mistakes = repeats.map(({ linePos }) => `line ${linePos?.[0].line} repeats a name`);
  return { document, mistakes };
}
