/** What people have done to the event lately, and what was refused over the span of the history. */

import { errorLine } from "../actions/feedback.js";
import { call } from "../common/api.js";
import { h, panel, setText, table } from "../common/dom.js";
import { Feed } from "../common/feed.js";
import { formatCount } from "../common/format.js";
import { auditRow } from "./audit-list.js";

const SHOWN = 10;
const POLL_MS = 5000;

/** @type {Record<string, string>} */
const REFUSALS = {
  admission_required: "Requests with no token",
  invalid_ticket: "Wrong or missing tickets",
  invalid_token: "Wrong or missing tokens",
  session_ended: "Sessions that had ended",
  invite_required: "Joins with no invite",
  invalid_invite: "Wrong invites",
  expired_invite: "Expired invites",
  blocked: "Blocked visitors",
  session_limit: "Past “Sessions per member”",
  too_many_joins: "Past “Joins per minute per address”",
  code_required: "Asked for an access code",
  invalid_code: "Wrong access codes",
  code_used_up: "Access codes that were used up",
  too_many_guesses: "Too many wrong access codes",
  challenge_required: "Bot checks shown",
  challenge_failed: "Bot checks failed",
  origin_not_allowed: "Sites not in “Allowed origins”",
  origin_unreachable: "The origin did not answer",
};

/** @param {import("../actions/live-event.js").LiveEvent} event */
export function activityPanel(event) {
  const refused = h("div");
  event.history.watch((history) => {
    refused.replaceChildren(
      refusalsTable(history.flatMap((minute) => Object.entries(minute.refusals))),
    );
  });
  const all = h("a", { class: "button", href: `#/log/${event.id}` }, "Whole log");
  return panel({ title: "Activity", tools: [all] }, ...latestActs(event), refused);
}

/** @param {import("../actions/live-event.js").LiveItem} item */
export function latestActs(item) {
  const [entries, failure] = [h("ul", { class: "rows" }), errorLine()];
  /** @type {Feed<{entries: import("./audit-list.js").AuditEntry[]}>} */
  const log = new Feed({
    load: () => call("GET", `/audit?${item.kind}=${item.id}&origins=false&limit=${SHOWN}`),
    everyMs: () => POLL_MS,
    signal: item.signal,
  });
  log.watch((page) => entries.replaceChildren(...page.entries.map((entry) => auditRow(entry))));
  log.watchFailure((reason) => setText(failure, reason));
  item.addEventListener("acted", () => log.refresh());
  return [failure, entries];
}

/** @param {[code: string, count: number][]} counts A code may come more than once. */
export function refusalsTable(counts) {
  /** @type {Map<string, number>} */
  const totals = new Map();
  for (const [code, count] of counts) totals.set(code, (totals.get(code) ?? 0) + count);
  const rows = [...totals]
    .sort((a, b) => b[1] - a[1])
    .map(([code, total]) => [REFUSALS[code] ?? code.replaceAll("_", " "), formatCount(total)]);
  return table("Refusals", rows.length > 0 ? rows : [["None", ""]]);
}
