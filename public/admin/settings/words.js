/** Puts the API's names of settings, and their values, into the words of the form. */

import english from "../../locales/en.json" with { type: "json" };
import { formatCount, withLocalTimes } from "../common/format.js";
import { BOARD_SECTIONS } from "./board-fields.js";
import { SECTIONS } from "./fields.js";
import { languageName } from "./languages.js";
import { isObject, isSame } from "./patch.js";

/** @type {Record<string, string>} The waiting page's own wording, by its keys. */
export const LINES = english;

/** A name that is no ordinary word, or any name that a message starts with. */
const NAME = /^[\w.]+(?=(\[\d+\])?: )|\b[a-z]+(?:[A-Z.]\w+)+/g;

/** The choices that the API's messages name. */
const CHOICE = /\batPeak\b|\bfifo\b|(?<=the order )ranked/g;

const STRINGS = "page.strings.";
const PLURAL_FORM = /^(.+)\.(zero|one|two|few|many|other)$/;

const MAX_SHOWN = 120;

const ALL_SECTIONS = [...BOARD_SECTIONS, ...SECTIONS];
const FIELDS = new Map(
  ALL_SECTIONS.flatMap(({ fields }) => fields).map((field) => [field.path, field]),
);
const CHOICES = { ...FIELDS.get("queueing")?.choices, ...FIELDS.get("order")?.choices };

/** @param {string} path */
export function labelOf(path) {
  if (path.startsWith(STRINGS)) return wordingLabel(path.slice(STRINGS.length));
  return FIELDS.get(path)?.label ?? ALL_SECTIONS.find(({ toggle }) => toggle?.path === path)?.title;
}

/**
 * Returns what the page says under a key. A key that the page does not have stands for itself.
 * @param {string} key
 */
export function usualLine(key) {
  const [, line, form] = key.match(PLURAL_FORM) ?? [];
  return LINES[key] ?? (line in LINES ? `${LINES[line]} (plural form: ${form})` : key);
}

/** @param {string} path A line's key, which may be followed by a language. */
function wordingLabel(path) {
  const isLine = (/** @type {string} */ key) => usualLine(key) !== key;
  const [, key = "", tag] = path.match(/^(.+)\.([^.]+)$/) ?? [];
  if (isLine(path) || !isLine(key)) return `Wording of “${shortened(usualLine(path), 50)}”`;
  return `Wording in ${languageName(tag)} of “${shortened(usualLine(key), 50)}”`;
}

/** @param {string} message One of the API's. */
export function inFormWords(message) {
  const named = message
    .replace(CHOICE, (name) => `“${CHOICES[name]}”`)
    .replace(NAME, (name) => (labelOf(name) ? `“${labelOf(name)}”` : name))
    .replace("`admit`", "Admit")
    .replace(/`openssl.*`/, "Generate");
  return withLocalTimes(named);
}

/**
 * @param {string} text
 * @param {number} [most]
 */
export function shortened(text, most = MAX_SHOWN) {
  return text.length > most ? `${text.slice(0, most)}…` : text;
}

/**
 * @param {string} path
 * @param {unknown} value
 * @returns {string}
 */
export function describeValue(path, value) {
  const field = FIELDS.get(path);
  if (value === null || value === undefined) {
    const usual = Object.values(field?.choices ?? {})[0] ?? field?.blank;
    if (path.startsWith("page.strings")) return "the page’s own";
    return field?.kind === "flag" ? "no" : (usual ?? "none");
  }
  if (field?.kind === "language") return languageName(String(value));
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "number") return formatCount(value);
  if (isObject(value)) return "something else";
  const text = Array.isArray(value) ? value.join(", ") || "none" : String(value);
  return shortened(field?.choices?.[text] ?? withLocalTimes(text));
}

/**
 * Says how a value has changed. It is "" if it has come to the same, as a blank and its default do.
 * @param {string} path
 * @param {{before: unknown, after: unknown}} change
 */
export function describeChange(path, { before, after }) {
  if (path.endsWith(".secret")) return before && after ? "replaced" : after ? "set" : "removed";
  if ([before, after].some(Array.isArray)) return describeListChange(before ?? [], after ?? []);
  if (
    typeof before === "string" &&
    typeof after === "string" &&
    before !== after &&
    before.length > MAX_SHOWN
  ) {
    // A long text is shown from a little before the first place where it differs.
    const differsAt = [...before, ""].findIndex((_, at) => before[at] !== after[at]);
    const from = (/** @type {string} */ text) =>
      differsAt > 20 ? `…${text.slice(differsAt - 20)}` : text;
    return `${shortened(from(before))} → ${shortened(from(after))}`;
  }
  const [from, to] = [before, after].map((value) => describeValue(path, value));
  // The log has only a webhook's host, and only the start of a very long text.
  if (from === to)
    return before !== null && after !== null ? "changed in a part that the log does not keep" : "";
  return `${from} → ${to}`;
}

/** @type {(before: any, after: any) => string} */
function describeListChange(before, after) {
  /** @type {(verb: string, list: unknown, other: unknown) => string} */
  const only = (verb, list, other) => {
    const items = [list].flat().filter((item) => ![other].flat().includes(item));
    return items.length > 0 ? `${verb} ${shortened(items.join(", "), 4 * MAX_SHOWN)}` : "";
  };
  const changes = [only("added", after, before), only("removed", before, after)].filter(Boolean);
  return changes.join("; ") || (isSame(before, after) ? "" : "put in another order");
}
