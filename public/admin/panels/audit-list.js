/** Shows entries of the audit log, in the words of the dashboard. */

import { h } from "../common/dom.js";
import { formatInstant } from "../common/format.js";
import { describeChange, labelOf } from "../settings/words.js";

/**
 * @typedef {object} AuditEntry
 * @property {string} id
 * @property {string} time
 * @property {string} actor
 * @property {string} action
 * @property {string | null} event
 * @property {string} [board]
 * @property {string} [pool]
 * @property {string} [target]
 * @property {Record<string, {before: unknown, after: unknown}>} changes
 */

/** @type {Record<string, string>} */
const ACTIONS = {
  put: "saved the settings",
  patch: "changed the settings",
  reset: "reset the queue",
  delete: "deleted it",
  admit: "changed how many to let in",
  release: "ended the session",
  hold: "held the session",
  block: "blocked",
  unblock: "unblocked",
  pass: "issued a pass",
  testDelivery: "sent a test message",
  retryDelivery: "retried the message",
  resumeDeliveries: "switched the webhook on",
  createToken: "made the token",
  revokeToken: "revoked the token",
  setStaff: "set the role of",
  removeStaff: "took away the role of",
  erase: "erased a member",
  score: "changed the score of",
  import: "imported scores",
  removeMember: "removed",
  importCodes: "imported access codes",
  exportCodes: "exported the access codes",
  generateCodes: "generated access codes",
  revokeCode: "revoked the code",
  restoreCode: "restored the code",
  refundCode: "gave a use back to the code",
  sweep: "swept",
  liftSweep: "lifted the sweep of",
};

/**
 * Values that are not settings. The others that actions change say no more than the action does.
 * @type {Record<string, string>}
 */
const VALUES = {
  available: "Still to let in",
  until: "Until",
  endsAt: "Ends",
  role: "Role",
  events: "Events",
  routes: "Routes",
  uses: "Uses",
  expiresAt: "Expires",
  score: "Score",
  members: "Members",
  codes: "Codes",
};

/**
 * @param {AuditEntry} entry
 * @param {boolean} [namesItem] Whether to say which event, pool or board it is about.
 */
export function auditRow({ time, actor, action, event, board, pool, target, changes }, namesItem) {
  const isNew =
    action === "put" && [changes.state, changes.top].some((change) => change?.before === null);
  const deed = [
    isNew ? "created it" : (ACTIONS[action] ?? action),
    action === "pass" && target && "for",
    /sweep/i.test(action) ? Object.keys(changes).join(", ") : target,
  ]
    .filter(Boolean)
    .join(" ");
  // An event's report lists what was done to its pool too.
  const name = pool ? `Pool ${pool}` : namesItem && (event ?? board);
  const item = name ? `${name}: ` : "";
  const details = isNew || action === "delete" ? [] : describeChanges(changes, action);
  return h(
    "li",
    {},
    h(
      "div",
      { class: "bar" },
      h("p", {}, item, h("strong", {}, actor), ` ${deed}`),
      h("time", { class: "hint", datetime: time }, formatInstant(time)),
    ),
    ...details.map((text) => h("p", { class: "hint" }, text)),
  );
}

/**
 * @param {AuditEntry["changes"]} changes
 * @param {string} action
 */
function describeChanges(changes, action) {
  const isSettings = action === "put" || action === "patch";
  return Object.entries(changes).flatMap(([path, change]) => {
    const label = isSettings ? (labelOf(path) ?? path) : VALUES[path];
    const text = label && path !== "applied" && describeChange(path, change);
    return text ? [`${label}: ${text}`] : [];
  });
}
