/** Saves a patch so that it undoes nothing that someone else has saved meanwhile. */

import { Refusal, call, send } from "../common/api.js";
import { isSame, leaves, setAt, valueAt } from "./patch.js";
import { describeValue } from "./words.js";

/** @typedef {import("../common/api.js").Settings} Settings */

const MAX_TRIES = 5;

/** Someone else has changed some of the same settings. */
export class Clash extends Refusal {
  /** @param {import("./patch.js").Leaf[]} theirs */
  constructor(theirs) {
    const describe = (/** @type {import("./patch.js").Leaf} */ [names, value]) => {
      const path = names.join(".");
      return `${path}: Someone else has changed this to ${describeValue(path, value)}. Save again to replace that.`;
    };
    super({ errors: theirs.map(describe) });
    this.theirs = theirs;
  }
}

/**
 * Where both have changed a list, both changes are kept. Where both have changed another setting, it throws a `Clash`.
 * @param {string} path Of the event, the pool or the board.
 * @param {Settings} seen As the operator last saw them.
 * @param {Settings} patch
 * @returns {Promise<{settings: Settings, news: (text: string) => string}>}
 *   `news` returns what to tell the operator, given what that would be if the change were in force.
 */
export async function saveChanges(path, seen, patch) {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const latest = tries === 0 ? seen : await call("GET", path);
    const body = { ...rebased(patch, seen, latest), expected: expectedIn(latest, patch) };
    const response = await send("PATCH", path, body).catch((error) => {
      if (error.code !== "precondition_failed") throw error;
    });
    if (!response) continue;
    const pending =
      "Saved, but not in force yet: the queue has not confirmed it. Anteroom keeps trying.";
    return {
      settings: await response.json(),
      news: (text) => (response.status === 202 ? pending : text),
    };
  }
  throw new Error("Others keep changing it. Try again.");
}

/** @param {Settings} patch A stock is typed to replace the running count, whatever that has come to meanwhile. */
function contested(patch) {
  return leaves(patch).filter(([[name]]) => name !== "stock");
}

/**
 * The values that a patch replaces, as the API's `expected` takes them.
 * @param {Settings} settings
 * @param {Settings} patch
 */
function expectedIn(settings, patch) {
  const pointer = (/** @type {string[]} */ names) =>
    names.map((name) => `/${name.replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
  const values = contested(patch).flatMap(([names]) =>
    leaves(valueAt(settings, names) ?? null, names),
  );
  return Object.fromEntries(values.map(([names, value]) => [pointer(names), value]));
}

/**
 * @param {Settings} patch
 * @param {Settings} seen
 * @param {Settings} latest
 */
function rebased(patch, seen, latest) {
  const result = structuredClone(patch);
  /** @type {import("./patch.js").Leaf[]} */
  const clashes = [];
  for (const [names, mine] of contested(patch)) {
    const [was, theirs] = [valueAt(seen, names), valueAt(latest, names)];
    if (isSame(was, theirs) || isSame(theirs, mine ?? undefined)) continue;
    if ([was, theirs].some(Array.isArray))
      setAt(result, names, mergedList(was ?? [], mine ?? [], theirs ?? []));
    else clashes.push([names, theirs]);
  }
  if (clashes.length > 0) throw new Clash(clashes);
  return result;
}

/** @type {(was: any, mine: any, theirs: any) => unknown[]} */
function mergedList(was, mine, theirs) {
  const kept = theirs.filter(
    (/** @type {unknown} */ item) => mine.includes(item) || !was.includes(item),
  );
  const added = mine.filter((/** @type {unknown} */ item) => !was.includes(item));
  return [...new Set([...kept, ...added])];
}
