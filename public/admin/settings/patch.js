/** Reads and writes settings by dotted path, and finds the merge patch between two sets of them. */

/**
 * @typedef {import("../common/api.js").Settings} Settings
 * @typedef {string | string[]} Path With dots, or as a list if a name may hold a dot, as a wording's key does.
 * @typedef {[names: string[], value: unknown]} Leaf
 */

/** @param {Path} path */
const namesIn = (path) => (Array.isArray(path) ? path : path.split("."));

/**
 * @param {Settings} settings
 * @param {Path} path
 * @returns {unknown}
 */
export function valueAt(settings, path) {
  return namesIn(path).reduce((parent, name) => parent?.[name], settings) ?? undefined;
}

/**
 * @param {Settings} settings
 * @param {Path} path
 * @param {unknown} value
 */
export function setAt(settings, path, value) {
  const [name, ...rest] = namesIn(path);
  if (rest.length === 0) settings[name] = value;
  else setAt(isObject(settings[name]) ? settings[name] : (settings[name] = {}), rest, value);
}

/**
 * Lists every value in a document that is not an object.
 * @param {any} value
 * @param {string[]} [names] Where the document itself is.
 * @returns {Leaf[]}
 */
export function leaves(value, names = []) {
  if (!isObject(value)) return value === undefined ? [] : [[names, value]];
  return Object.entries(value).flatMap(([name, inner]) => leaves(inner, [...names, name]));
}

/**
 * The JSON merge patch (RFC 7396) that turns `before` into `after`.
 * @param {Settings} before
 * @param {Settings} after
 */
export function patchBetween(before, after) {
  /** @type {Settings} */
  const patch = {};
  for (const name of Object.keys({ ...before, ...after })) {
    const [from, to] = [before[name], after[name]];
    if (isSame(from, to)) continue;
    patch[name] = isObject(from) && isObject(to) ? patchBetween(from, to) : (to ?? null);
  }
  return patch;
}

/** @type {(a: unknown, b: unknown) => boolean} */
export const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** @param {unknown} value */
export function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
