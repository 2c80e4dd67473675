/** Asks before saving what is allowed, and is probably a slip. */

import { Refusal, call } from "../common/api.js";
import { h } from "../common/dom.js";
import { formatTime, withLocalTimes } from "../common/format.js";
import { inFormWords } from "../settings/words.js";
import { confirmed } from "./feedback.js";

/** @typedef {import("../common/api.js").Settings} Settings */

/** A template can fail in one of these alone, by using a figure that the others have. */
const STATES_TO_TRY = ["scheduled", "prequeue", "queued", "paused", "closed", "expired"];

const isPast = (/** @type {string} */ time) => Date.parse(time) <= Date.now();

/**
 * Resolves to false if there is something to warn of, and the operator thinks again.
 * @param {unknown[]} warnings Those that are not text are left out.
 */
export async function isMeant(warnings) {
  const texts = [...new Set(warnings.filter((text) => text && typeof text === "string"))];
  const consequence = h(
    "div",
    { class: "reading" },
    ...texts.map((text) => h("p", {}, String(text))),
  );
  return (
    texts.length === 0 ||
    confirmed({ question: "Save all the same?", consequence, verb: "Save anyway" })
  );
}

/** @param {Settings} patch */
export function boardWarnings({ endsAt }) {
  const locked = "has passed. The board would take no more scores, and that cannot be undone.";
  return [isPast(endsAt) && `The end, ${formatTime(endsAt)}, ${locked}`];
}

/**
 * @param {Settings} patch What is about to be saved.
 * @param {Settings} next The settings that a dry run of it gave.
 * @param {boolean} isNew
 */
export async function eventWarnings(patch, next, isNew) {
  const tryOut = (/** @type {string} */ route, query = "", changes = patch) =>
    call("POST", `/events/${next.id}/${route}?new=${isNew}${query}`, changes);
  const drawAt = next.drawAt ?? next.opensAt;
  const movesDraw =
    next.order === "draw" && ["order", "drawAt", "opensAt"].some((name) => name in patch);
  return [
    movesDraw &&
      isPast(drawAt) &&
      `The draw’s time, ${formatTime(drawAt)}, has passed. Whoever joins from now on is not in it.`,
    isPast(patch.closesAt) && "The closing time has passed, so the queue closes at once.",
    isPast(patch.guardUntil) && "“In force until” has passed, so the event guards nothing.",
    ...(await newFindings(tryOut, isNew)),
    patch.page?.template && (await templateFault(tryOut)),
  ];
}

/** @typedef {(route: string, query?: string, changes?: Settings) => Promise<any>} TryOut */

/**
 * What the engine finds wrong after the change, and did not before it.
 * @param {TryOut} tryOut
 * @param {boolean} isNew
 */
async function newFindings(tryOut, isNew) {
  /** @type {(answer: {findings: {message: string}[]}) => string[]} */
  const messages = ({ findings }) => findings.map(({ message }) => withLocalTimes(message));
  const after = messages(await tryOut("readiness"));
  const before = isNew || after.length === 0 ? [] : messages(await tryOut("readiness", "", {}));
  return after.filter((message) => !before.includes(message));
}

/** @param {TryOut} tryOut */
async function templateFault(tryOut) {
  try {
    await Promise.all(STATES_TO_TRY.map((state) => tryOut("preview", `&state=${state}`)));
    return "";
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return `The preview fails, so visitors would get the built-in page. ${inFormWords(error.message)}`;
  }
}
