/** The audit log, of everything or of one event. */

import { actionForm } from "../actions/feedback.js";
import { downloadButton } from "../actions/files.js";
import { call } from "../common/api.js";
import { h } from "../common/dom.js";
import { auditRow } from "../panels/audit-list.js";

/** @param {string} [event] */
export async function logView(event = "") {
  const rows = h("ul", { class: "rows card" });
  const origins = h("input", { type: "checkbox" });
  const path = () => `/audit?event=${event}&origins=${origins.checked}`;
  const older = actionForm(() => load(next), h("button", {}, "Show older"));
  let next = "";

  /** @param {string} before Or "", for the first page. */
  async function load(before) {
    /** @type {{entries: import("../panels/audit-list.js").AuditEntry[], next: string | null}} */
    const page = await call("GET", `${path()}&before=${before}`);
    if (!before)
      rows.replaceChildren(...(page.entries.length > 0 ? [] : [h("li", {}, "Nothing yet")]));
    rows.append(...page.entries.map((entry) => auditRow(entry, !event)));
    next = page.next ?? "";
    older.hidden = !next;
  }
  await load("");

  const filter = actionForm(
    () => load(""),
    h("label", { class: "toggle" }, origins, "Include what origins did"),
  );
  origins.addEventListener("change", () => filter.requestSubmit());
  return [
    event && h("a", { class: "back", href: `#/events/${event}` }, event),
    h("div", { class: "bar" }, h("h1", {}, "Audit log"), downloadButton("audit.csv", path)),
    filter,
    rows,
    h("div", { class: "tools" }, older),
  ];
}
