// Shows a plan: the file's changes first, and the drift apart from them.

import { isWithin, nameOf } from "./leaves.js";
import { STOCK, isSecret } from "./plan.js";

/** @import { EventFile } from "./files.js" */
/** @import { Change, Plan } from "./plan.js" */

/**
 * @param {Plan} plan
 * @param {{isDone?: boolean}} [options]
 */
export function printPlan({ source, live, wasDeleted, changes, undone, left }, { isDone } = {}) {
  const name = source.kind === "pool" ? `pool ${source.id}` : source.id;
  if (wasDeleted)
    return console.log(`${name}: new  CONFLICT: someone has deleted this ${source.kind}`);
  /** @type {(heading: string, list: Change[], describe: typeof asChange) => void} */
  const section = (heading, list, describe) => {
    if (list.length > 0) console.log(`${name}: ${heading}`);
    for (const change of list) console.log(`  ${nameOf(change.path)}: ${describe(change, source)}`);
  };
  section(live ? "changed" : "new", changes, asChange);
  section(isDone ? "drift undone" : "drift to undo", undone, asChange);
  section("drift, which apply leaves as it is", left, asDrift);
  if (changes.length + undone.length + left.length === 0) console.log(`${name}: no change`);
}

/** @param {Plan[]} plans */
export function printDriftAdvice(plans) {
  if (plans.some(({ left }) => left.some(({ path }) => path !== STOCK)))
    console.log(
      "Drift is what someone has changed outside the files. To undo all of it, even a pause: anteroom apply --undo-drift",
    );
}

/** @type {(change: Change, source: EventFile) => string} */
function asChange({ path, from, to, isConflict }, source) {
  const values = isHidden(path, source) ? "(hidden)" : `${show(from)} → ${show(to)}`;
  return values + (isConflict ? "  CONFLICT: someone else has set this too" : "");
}

/** @type {typeof asChange} */
const asDrift = ({ path, from, to }, source) => {
  if (isHidden(path, source)) return "(hidden)";
  const remark = path === STOCK ? "  (never undone, as the rest may have been sold)" : "";
  return `${show(from)} live, ${show(to)} by the file${remark}`;
};

/** @param {unknown} value */
const show = (value) => (value === undefined ? "(none)" : JSON.stringify(value));

/**
 * A webhook's URL may hold a key.
 * @param {string} path
 * @param {EventFile} source
 */
const isHidden = (path, { fromEnvironment }) =>
  isSecret(path) ||
  path === "webhook/url" ||
  [...fromEnvironment].some((inner) => isWithin(inner, path));
