// Compares three versions of an event or a pool: its file, its file as last applied, and its live settings.
//
// The second is kept in the event's own setting `applied`, as a fingerprint of each value, so any checkout has it.

import { hash } from "node:crypto";
import { Fault } from "../fault.js";
import { documentOf, isObject, isWithin, leavesOf, nameOf, sectionsOf } from "./leaves.js";

/** @import { Api, Json } from "../api.js" */
/** @import { EventFile } from "./files.js" */
/** @import { Leaves } from "./leaves.js" */

/** @typedef {{path: string, from: unknown, to: unknown, isHidden: boolean, isConflict: boolean}} Change */

/**
 * @typedef {object} Plan
 * @property {EventFile} source
 * @property {Json | undefined} live
 * @property {Json} spelled The file, as the Worker would have it.
 * @property {boolean} isEarly
 * @property {boolean} wasDeleted
 * @property {string | null} tag Of the live settings.
 * @property {Change[]} changes
 * @property {Json | undefined} body What to send, unless nothing would change.
 */

/** A webhook's URL may hold a key. */
const HIDDEN = /\/secret$|^webhook\/url$/;

/** @param {unknown} value */
const fingerprint = (value) =>
  value === undefined ? undefined : hash("sha256", JSON.stringify(value), "base64url").slice(0, 12);

/**
 * @param {Api} api
 * @param {EventFile} source
 * @param {boolean} [isEarly] Whether its pool has to be set up before it can be tried in full.
 * @returns {Promise<Plan>}
 */
export async function plan(api, source, isEarly = false) {
  const path = pathOf(source);
  const found = await api.admin("GET", path).catch((error) => {
    if (error.code !== `unknown_${source.kind}`) throw error;
  });
  // The Worker fills in the defaults and spells each value as it would when live.
  const spelled = await spell(api, source, isEarly);
  const [written, shown] = [leavesOf(source.settings), settingsIn(spelled)];
  const secrets = [...written].filter(([path]) => path.endsWith("/secret"));
  const literal = secrets.find(([path]) => !source.fromEnvironment.has(path));
  if (literal)
    throw new Fault(
      `${nameOf(literal[0])}: a secret comes from the environment; write {"env": "NAME"}`,
    );

  const wanted = new Map([...shown, ...secrets]);
  const applied = JSON.stringify(
    Object.fromEntries([...wanted].map(([path, it]) => [path, fingerprint(it)])),
  );
  const live = settingsIn(found?.json ?? {});
  const wasDeleted = !found && (await hasPast(api, source));
  const changes = compare({ written, wanted, live }, found?.json.applied).map((change) => ({
    ...change,
    isHidden:
      HIDDEN.test(change.path) ||
      [...source.fromEnvironment].some((it) => isWithin(it, change.path)),
    isConflict: found ? change.isConflict : wasDeleted,
  }));
  const update =
    changes.length > 0 || applied !== found?.json.applied
      ? { ...patchOf(changes, spelled, live), applied }
      : undefined;
  const body = found ? update : { ...source.settings, applied };
  const tag = found?.headers.get("ETag") ?? null;
  return { source, live: found?.json, spelled, isEarly, wasDeleted, tag, changes, body };
}

/** @param {EventFile} source */
export const pathOf = ({ kind, id }) => `/${kind}s/${encodeURIComponent(id)}`;

/**
 * Has a dry run spell the file's settings. An early event is tried without its pool and its routes.
 * @param {Api} api
 * @param {EventFile} source
 * @param {boolean} isEarly
 */
async function spell(api, source, isEarly) {
  const { pool, ratePerMinute = null, routes = [] } = source.settings;
  const standIn = isEarly ? { pool: null, ratePerMinute: ratePerMinute ?? 0, routes: [] } : {};
  const json = { ...source.settings, ...standIn };
  const spelled = (await api.admin("PUT", `${pathOf(source)}?dryRun=true`, { json })).json;
  return isEarly ? { ...spelled, pool, ratePerMinute, routes } : spelled;
}

/**
 * Audit entries outlive what they are about.
 * @param {Api} api
 * @param {EventFile} source
 */
async function hasPast(api, { kind, id }) {
  const query = new URLSearchParams({ [kind]: id, limit: "1" });
  return (await api.admin("GET", `/audit?${query}`)).json.entries.length > 0;
}

/** @param {Json} view */
function settingsIn(view) {
  const leaves = [...leavesOf(view)].filter(
    ([path, value]) => !["id", "applied"].includes(path) && value !== null && !isObject(value),
  );
  return new Map(leaves);
}

/**
 * @param {{written: Leaves, wanted: Leaves, live: Leaves}} versions
 * @param {string | undefined} applied Without it, the file has changed just what it names.
 */
function compare({ written, wanted, live }, applied) {
  const before = new Map(Object.entries(JSON.parse(applied ?? "{}")));
  const isNamed = (/** @type {string} */ path) =>
    [...written.keys()].some((it) => isWithin(path, it));
  const paths = applied
    ? [...wanted.keys(), ...before.keys()]
    : [...wanted.keys(), ...live.keys()].filter(isNamed);
  return [...new Set(paths)].flatMap((path) => {
    const [from, to] = [live.get(path), wanted.get(path)];
    // A live secret cannot be read, so it is taken to be as it was applied.
    const current = path.endsWith("/secret") ? before.get(path) : fingerprint(from);
    const isNews =
      fingerprint(to) !== current && (!applied || fingerprint(to) !== before.get(path));
    return isNews ? [{ path, from, to, isConflict: current !== before.get(path) }] : [];
  });
}

/**
 * @param {Change[]} changes
 * @param {Json} wanted
 * @param {Leaves} live
 */
function patchOf(changes, wanted, live) {
  const sent = new Map(changes.flatMap(({ path, to }) => (to === undefined ? [] : [[path, to]])));
  const kept = [...live.keys()].filter((path) => !changes.some((it) => it.path === path));
  /** One text may take the place of a section of them, or the other way round. */
  const isReplaced = (/** @type {string} */ path) =>
    [...sent.keys()].some((it) => isWithin(it, path) || isWithin(path, it));
  /** A section goes whole, secret and all, unless the file or someone else still has a use for it. */
  const isSpare = (/** @type {string} */ section) =>
    !section.split("/").reduce((it, name) => it?.[name], wanted) &&
    !kept.some((path) => isWithin(path, section));
  const removed = changes
    .filter(({ path }) => !isReplaced(path))
    .map(({ path }) => sectionsOf(path).find(isSpare) ?? path);
  return documentOf(
    new Map([...sent, ...removed.map((path) => /** @type {const} */ ([path, null]))]),
  );
}
