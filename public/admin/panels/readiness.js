/** Says why nobody is getting in, and lists what looks wrong. Both come from the engine. */

import { actionForm, confirmed, toast } from "../actions/feedback.js";
import { call, login } from "../common/api.js";
import { h, setChildren, setText } from "../common/dom.js";
import { Feed } from "../common/feed.js";
import { ZONE, counted, withLocalTimes } from "../common/format.js";
import { openAddingCodes } from "./codes.js";

/**
 * @typedef {{code: string, setting: string, message: string}} Finding
 * @typedef {{flow: {code: string, message: string}, findings: Finding[]}} Readiness
 */

const POLL_MS = 4000;

/** With any other code, people are being kept out, or are not being held at all. */
const CALM = ["moving", "nobody_waiting", "not_open_yet"];

/** @param {import("../actions/live-event.js").LiveEvent} event */
export function readinessPanel(event) {
  const [sentence, list] = [
    h("p", { id: "flow", role: "status" }, "…"),
    h("ul", { class: "rows findings" }),
  ];
  const allClear = h(
    "p",
    { class: "hint", hidden: true },
    `It is ready: nothing looks wrong with its routes, order, codes or keys. Times are in your zone, ${ZONE}.`,
  );
  const card = h(
    "section",
    { class: "card wide flow", "aria-label": "How it stands" },
    sentence,
    allClear,
    list,
  );
  /** @type {Feed<Readiness>} */
  const feed = new Feed({
    load: () => call("GET", `${event.path}/readiness`),
    everyMs: () => POLL_MS,
    signal: event.signal,
  });
  event.addEventListener("acted", () => feed.refresh());

  /** @type {Map<string, HTMLElement>} A row is kept, so that it keeps the focus. */
  const rows = new Map();
  feed.watchFailure((failure) => {
    const { flow, findings = [] } = feed.value ?? {};
    setText(
      sentence,
      failure
        ? `It is not known whether people are getting in: ${failure}`
        : withLocalTimes(flow?.message ?? ""),
    );
    card.classList.toggle(
      "held",
      Boolean(failure) || findings.length > 0 || !CALM.includes(flow?.code ?? ""),
    );
    allClear.hidden = Boolean(failure) || findings.length > 0 || flow?.code !== "not_open_yet";
    const shown = findings.map((finding) => {
      const row =
        rows.get(finding.message) ?? findingRow(finding, event.id, () => event.noteAction());
      rows.set(finding.message, row);
      return row;
    });
    setChildren(list, shown);
  });
  return card;
}

/**
 * @param {Finding} finding
 * @param {string} id The event's.
 * @param {() => void} onDone
 */
function findingRow({ code, message }, id, onDone) {
  const remedy = () => {
    if (code === "stale_ranks") return newCopyButton(id, onDone);
    if (code === "no_codes")
      return h("button", { class: "primary", onclick: openAddingCodes }, "Go to the codes");
    return h("a", { class: "button", href: `#/events/${id}/settings` }, "Change the settings");
  };
  return h(
    "li",
    { class: "bar" },
    h("p", { class: "caution" }, withLocalTimes(message)),
    login.is("operator") ? remedy() : "",
  );
}

/**
 * Has a ranked event copy its board again, which a reset does.
 * @param {string} id
 * @param {() => void} onDone
 */
export function newCopyButton(id, onDone) {
  async function copy() {
    const { joined } = await call("GET", `/events/${id}/stats`);
    const cost =
      joined > 0
        ? `${counted(joined, "visitor")} would lose their place and have to join again.`
        : "Nobody has joined yet, so no place is lost.";
    const words = {
      question: `Copy the ranks again for ${id}?`,
      consequence: `That resets its queue. ${cost}`,
    };
    if (!(await confirmed({ ...words, verb: "Reset and copy", isSafe: joined === 0 }))) return;
    await call("POST", `/events/${id}/reset`);
    toast(`${id} was reset, and copies the board as it is now`);
    onDone();
  }
  return actionForm(copy, h("button", {}, "Take a new copy"));
}
