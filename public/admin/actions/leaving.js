/** Asks before the operator leaves edits that are not saved. */

import { confirmed } from "./feedback.js";

/** Whether the view has edits that are not saved. */
export let hasEdits = () => false;

/**
 * @param {() => boolean} check
 * @param {AbortSignal} signal Ends the watch.
 */
export function watchEdits(check, signal) {
  hasEdits = () => !signal.aborted && check();
}

/** Resolves to whether the view may be replaced. */
export async function mayLeave() {
  if (!hasEdits()) return true;
  return confirmed({
    question: "Leave without saving?",
    consequence: "Your changes on this page will be lost.",
    verb: "Leave",
  });
}

addEventListener("beforeunload", (unloading) => hasEdits() && unloading.preventDefault());
