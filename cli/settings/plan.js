// Compares three versions of an event or a pool: its file, its file as last applied, and its live settings.
//
// The second is kept in the event's own setting `applied`, as a fingerprint of each value, so any checkout has it.

import { hash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { documentOf, isObject, leavesOf, sectionsOf, withSections } from "./leaves.js";

/** @import { Api, Json } from "../api.js" */
/** @import { EventFile } from "./files.js" */
/** @import { Leaves } from "./leaves.js" */

/** @typedef {{path: string, from: unknown, to: unknown, isConflict: boolean}} Change From the live value to the file's. */

/**
 * @typedef {object} Plan
 * @property {EventFile} source
 * @property {Json | undefined} live
 * @property {Json} spelled The file, as the Worker would have it.
 * @property {boolean} isEarly
 * @property {boolean} wasDeleted
 * @property {string | null} tag Of the live settings.
 * @property {Change[]} changes What the file has changed.
 * @property {Change[]} undone The drift that is to be undone: what someone else has changed, and the file has not.
 * @property {Change[]} left The drift that stands.
 * @property {Json | undefined} body What to send, unless nothing would change.
 */

/** The shop lowers it with each order, so the file's value would sell the same items again. */
export const STOCK = "stock";

/** @param {string} path */
export const isSecret = (path) => path.endsWith("/secret");

/** @param {unknown} value */
const fingerprint = (value) =>
  value === undefined ? undefined : hash("sha256", JSON.stringify(value), "base64url").slice(0, 12);

/**
 * A line of the page counts as one setting with all its languages. Otherwise a few whole translations would overflow `applied`.
 * @param {string} path
 */
const settingOf = (path) => path.match(/^page\/strings\/[^/]+/)?.[0] ?? path;

/**
 * Gives each setting one fingerprint, from those of its values. Release 0.1.0 stored one for each value.
 * @param {[string, unknown][]} fingerprints By path.
 */
function bySetting(fingerprints) {
  const groups = [...Map.groupBy(fingerprints, ([path]) => settingOf(path))];
  return new Map(
    groups.map(([setting, parts]) => [
      setting,
      parts[0][0] === setting ? parts[0][1] : fingerprint(parts.sort()),
    ]),
  );
}

/** @param {Leaves} leaves */
const fingerprintsOf = (leaves) =>
  bySetting([...leaves].map(([path, value]) => [path, fingerprint(value)]));

/**
 * @param {Api} api
 * @param {EventFile} source
 * @param {object} options
 * @param {boolean} [options.isEarly] Whether its pool has to be set up before it can be tried in full.
 * @param {boolean} [options.undoDrift]
 * @returns {Promise<Plan>}
 */
export async function plan(api, source, { isEarly = false, undoDrift = false }) {
  const path = pathOf(source);
  const found = await api.admin("GET", path).catch((error) => {
    if (error.code !== `unknown_${source.kind}`) throw error;
  });
  // The Worker fills in the defaults and spells each value as it would when live.
  const spelled = await spell(api, source, isEarly);
  const [written, shown] = [leavesOf(source.settings), settingsIn(spelled)];
  const secrets = [...written].filter(([path]) => isSecret(path));
  const wanted = new Map([...shown, ...secrets]);
  const inFile = fingerprintsOf(wanted);
  const applied = JSON.stringify(Object.fromEntries(inFile));
  const live = settingsIn(found?.json ?? {});
  const wasDeleted = !found && (await hasPast(api, source));
  const changes = compare({ written, wanted, live }, inFile, found?.json.applied).map((change) => ({
    ...change,
    isConflict: found ? change.isConflict : wasDeleted,
  }));
  const drift = found ? driftOf({ wanted, spelled, view: found.json }, changes) : [];
  const undone = drift.filter(({ path }) => undoDrift && path !== STOCK);
  const left = drift.filter((change) => !undone.includes(change));
  const update =
    changes.length + undone.length > 0 || applied !== found?.json.applied
      ? { ...patchOf([...changes, ...undone], spelled, live), applied }
      : undefined;
  const body = found ? update : { ...source.settings, applied };
  const tag = found?.headers.get("ETag") ?? null;
  return {
    source,
    live: found?.json,
    spelled,
    isEarly,
    wasDeleted,
    tag,
    changes,
    undone,
    left,
    body,
  };
}

/** @param {Pick<EventFile, "kind" | "id">} source */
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
 * @param {Map<string, unknown>} inFile The fingerprints of `wanted`.
 * @param {string | undefined} applied Without it, the file has changed just what it names.
 */
function compare({ written, wanted, live }, inFile, applied) {
  const before = bySetting(Object.entries(JSON.parse(applied ?? "{}")));
  const inForce = fingerprintsOf(live);
  const isNamed = (/** @type {string} */ path) => withSections(path).some((it) => written.has(it));
  const wasApplied = (/** @type {string} */ path) => before.has(settingOf(path));
  const paths = applied
    ? [...wanted.keys(), ...before.keys(), ...[...live.keys()].filter(wasApplied)]
    : [...wanted.keys(), ...live.keys()].filter(isNamed);
  return [...new Set(paths)].flatMap((path) => {
    const [from, to, setting] = [live.get(path), wanted.get(path), settingOf(path)];
    // A live secret cannot be read, so it is taken to be as it was applied.
    const current = isSecret(path) ? before.get(path) : fingerprint(from);
    const isNews =
      fingerprint(to) !== current && (!applied || inFile.get(setting) !== before.get(setting));
    const isConflict = !isSecret(path) && inForce.get(setting) !== before.get(setting);
    return isNews ? [{ path, from, to, isConflict }] : [];
  });
}

/**
 * Lists where the live settings differ from the file, other than by the file's own changes.
 * @param {{wanted: Leaves, spelled: Json, view: Json}} versions
 * @param {Change[]} changes
 * @returns {Change[]}
 */
function driftOf({ wanted, spelled, view }, changes) {
  const live = settingsIn(view);
  // A secret cannot be read back. Only its section shows that it is there, and that section may hold nothing else.
  for (const [path, secret] of wanted) {
    if (isSecret(path) && valueAt(view, String(sectionsOf(path).at(-1)))) live.set(path, secret);
  }
  for (const [path, value] of leavesOf(view)) {
    if (isObject(value) && !valueAt(spelled, path)) live.set(path, value);
  }
  const changed = new Set(changes.flatMap(({ path }) => withSections(path)));
  return [...new Set([...wanted.keys(), ...live.keys()])]
    .filter((path) => !changed.has(path))
    .map((path) => ({ path, from: live.get(path), to: wanted.get(path), isConflict: false }))
    .filter(({ from, to }) => !isDeepStrictEqual(from, to));
}

/** @type {(document: Json, path: string) => unknown} */
const valueAt = (document, path) =>
  path.split("/").reduce((inner, name) => inner?.[name], document);

/**
 * @param {Change[]} changes
 * @param {Json} wanted
 * @param {Leaves} live
 */
function patchOf(changes, wanted, live) {
  const sent = new Map(changes.flatMap(({ path, to }) => (to === undefined ? [] : [[path, to]])));
  const changed = new Set(changes.map(({ path }) => path));
  const kept = [...live.keys()].filter((path) => !changed.has(path));
  const [inUse, sentTo] = [kept, [...sent.keys()]].map(
    (paths) => new Set(paths.flatMap(withSections)),
  );
  /** One text may take the place of a section of them, or the other way round. */
  const isReplaced = (/** @type {string} */ path) =>
    sentTo.has(path) || sectionsOf(path).some((section) => sent.has(section));
  /** A section goes whole, secret and all, unless the file or someone else still has a use for it. */
  const isSpare = (/** @type {string} */ section) =>
    !valueAt(wanted, section) && !inUse.has(section);
  const removed = changes
    .filter(({ path }) => !isReplaced(path))
    .map(({ path }) => sectionsOf(path).find(isSpare) ?? path);
  return documentOf(
    new Map([...sent, ...removed.map((path) => /** @type {const} */ ([path, null]))]),
  );
}
