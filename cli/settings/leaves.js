// A document of settings as a flat list of its values. A list is one value, and so is an empty section.

/** @typedef {Map<string, unknown>} Leaves By path. Its parts are joined by "/", as wordings' keys hold dots. */

/**
 * @param {unknown} value
 * @returns {value is Record<string, any>}
 */
export const isObject = (value) =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/**
 * @param {Record<string, unknown>} document
 * @returns {Leaves}
 */
export function leavesOf(document, prefix = "") {
  return new Map(
    Object.entries(document).flatMap(([name, value]) =>
      isObject(value) && Object.keys(value).length > 0
        ? [...leavesOf(value, `${prefix}${name}/`)]
        : [[prefix + name, value]],
    ),
  );
}

/** @param {Leaves} leaves */
export function documentOf(leaves) {
  const document = Object.create(null);
  for (const [path, value] of leaves) {
    const names = path.split("/");
    const parent = names
      .slice(0, -1)
      .reduce((it, name) => (it[name] ??= Object.create(null)), document);
    parent[names[names.length - 1]] = value;
  }
  return document;
}

/** @type {(path: string, section: string) => boolean} */
export const isWithin = (path, section) => `${path}/`.startsWith(`${section}/`);

/**
 * The sections that hold a value, the widest first.
 * @param {string} path
 */
export const sectionsOf = (path) =>
  [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));

/** @param {string} path */
export const withSections = (path) => [...sectionsOf(path), path];

/** @param {string} path */
export const nameOf = (path) => path.replaceAll("/", ".");
