/** The support desk: finds a caller by their reference, ends their session, or gives them a pass. */

import { actionForm, guardedButton, toast } from "../actions/feedback.js";
import { call } from "../common/api.js";
import { h, panel, secretField } from "../common/dom.js";
import { formatCount, formatInstant, formatTime, formatWait } from "../common/format.js";

/**
 * @typedef {import("../common/api.js").Settings} Settings
 * @typedef {object} Ticket
 * @property {string} reference
 * @property {string} status
 * @property {keyof typeof REASONS | null} reason
 * @property {boolean} swept
 * @property {number | null} position
 * @property {number | null} etaMs
 * @property {string | null} sid
 */

/**
 * @typedef {object} Circumstances
 * @property {boolean} paused
 * @property {boolean} off
 * @property {boolean} finished
 * @property {boolean} passWouldHelp
 * @property {Ticket | null} passHolder
 * @property {{what: keyof typeof CHAPTERS, time: string | null}[]} story
 */

/** @typedef {Ticket & Circumstances} Visitor */

const REASONS = {
  late: "Their place has expired.",
  sessionEnded: "Their visit is over.",
  blocked: "Their place was withdrawn.",
  soldOut: "The event is sold out. They keep their place in case it is restocked.",
  ended: "The event is closed. They keep their place in case it reopens.",
};

const SWEPT =
  "Their place was withdrawn, because their network is swept. If they keep their page open, " +
  "they get it back when the sweep is lifted.";

const CHAPTERS = {
  joined: "Joined",
  moved: "Moved to another device",
  forked: "A copy of the session was refused in another browser",
  passIssued: "A pass was issued for them",
  passUsed: "The pass was used",
  checkedIn: "At the front, with their page open",
  slotOffered: "It is their turn, and their page has yet to take it",
  missedTurn: "Their turn came while they were away",
  stayedAway: "Did not come back in time",
  admitted: "Went in",
  sessionEnded: "The visit ended",
  blocked: "Blocked by an operator",
  swept: "Their network was swept",
};

const ENDING = {
  verb: "End session",
  question: "End their session?",
  consequence: "They lose their session and anything that the shop ties to it.",
};

/**
 * @param {Settings[]} events Those to look in. A reference fits about one event in a thousand by chance.
 * @param {() => void} [onAction]
 */
export function supportPanel(events, onAction = () => {}) {
  const input = h("input", {
    id: "reference",
    "data-field": "reference",
    required: true,
    placeholder: "004-821-739",
    autocomplete: "off",
  });
  const results = h("div", { class: "callers", role: "status" });

  async function lookUp() {
    results.replaceChildren();
    const reference = input.value.replace(/[^\p{L}\d]/gu, "") || "0";
    const lookIn = async (/** @type {Settings} */ event) => {
      const path = `/events/${event.id}/visitors/${encodeURIComponent(reference)}`;
      return callerCard(event, await call("GET", path), () => (onAction(), lookUp()), onAction);
    };
    const answers = await Promise.allSettled(events.map(lookIn));
    results.append(...answers.flatMap((it) => (it.status === "fulfilled" ? [it.value] : [])));
    if (results.childElementCount > 0) return;
    const errors = answers.flatMap((it) => (it.status === "rejected" ? [it.reason] : []));
    const unknown = "Nobody has that reference. Check the digits. A reset ends all references.";
    throw errors.find((it) => it.code !== "unknown_visitor") ?? new Error(unknown);
  }

  const label = h("label", { for: input.id }, "Caller’s reference");
  const form = actionForm(lookUp, label, input, h("button", {}, "Look up"));
  const withoutReference = h(
    "details",
    {},
    h("summary", {}, "A pass for someone with no reference"),
  );
  if (events.length === 1) withoutReference.append(passForm(events[0], undefined, onAction));
  return panel(
    { title: "Support", wide: true },
    form,
    results,
    events.length === 1 ? withoutReference : "",
  );
}

/**
 * @param {Settings} event
 * @param {Visitor} visitor
 * @param {() => unknown} onRelease
 * @param {() => void} onPass
 */
function callerCard(event, visitor, onRelease, onPass) {
  const story = visitor.story.map(({ what, time }) =>
    h(
      "li",
      {},
      CHAPTERS[what] ?? what,
      h("span", { class: "hint" }, time ? ` ${formatInstant(time)}` : ""),
    ),
  );
  const { passHolder } = visitor;
  const sid = passHolder?.sid ?? visitor.sid;
  const release = async () => {
    await call("POST", `/events/${event.id}/sessions/${sid}/release`);
    toast("The session has ended");
    await onRelease();
  };
  const own = describe(visitor, visitor);
  const lines = passHolder
    ? [
        `Their pass was used with the reference ${passHolder.reference}. ${describe(passHolder, visitor)}`,
        `Under their earlier reference: ${own}`,
      ]
    : [own];
  return h(
    "div",
    { class: "caller" },
    h("h3", { dir: "auto" }, `${visitor.reference} in ${event.title || event.id}`),
    ...lines.map((line) => h("p", {}, line)),
    h("ol", {}, ...story),
    sid ? h("div", { class: "tools" }, guardedButton(ENDING, release)) : "",
    visitor.passWouldHelp ? passForm(event, visitor.reference, onPass) : "",
  );
}

/**
 * Says what a ticket's holder sees, and why.
 * @param {Ticket} ticket
 * @param {Circumstances} circumstances
 */
function describe({ status, reason, swept, position, etaMs }, { paused, off, finished }) {
  if (status === "ADMITTED") return "They are in.";
  if (off) return "The queue is off, so they can go straight in.";
  if (finished) return "The event has finished, and no longer guards its pages.";
  if (swept) return SWEPT;
  if (reason) return REASONS[reason] ?? "Their place has ended.";
  const pause = paused ? " The queue is paused." : "";
  if (status === "PREQUEUE") return `They are waiting for places to be fixed.${pause}`;
  const wait = etaMs === null ? "" : `, with about ${formatWait(etaMs / 1000)} to go`;
  return `They are in the queue at position ${formatCount(position ?? 1)}${wait}.${pause}`;
}

/**
 * The link takes the form's place, so that a second click makes no second pass.
 * @param {Settings} event
 * @param {string | undefined} reference
 * @param {() => void} onDone
 */
function passForm(event, reference, onDone) {
  const page = h("input", {
    id: `page-${event.id}-${reference}`,
    "data-field": "return",
    placeholder: "The front page",
  });
  const issue = async () => {
    const body = { reference, return: page.value.trim() || undefined };
    const { url, expiresAt } = await call("POST", `/events/${event.id}/passes`, body);
    const hint = `Send it to them. It works once, until ${formatTime(expiresAt)}, for whoever opens it.`;
    form.replaceWith(secretField("Link of the pass", url, hint));
    onDone();
  };
  const label = h("label", { for: page.id }, "Page that the pass leads to");
  const form = actionForm(issue, label, page, h("button", {}, "Issue a pass"));
  return form;
}
