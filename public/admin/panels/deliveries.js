/** What the event's webhook has been sent, with ways to retry a message, send a test and resume after a 410. */

import { actionForm, errorLine, toast } from "../actions/feedback.js";
import { call, login } from "../common/api.js";
import { h, panel, setText } from "../common/dom.js";
import { Feed } from "../common/feed.js";
import { counted, formatCount, formatTime } from "../common/format.js";

/**
 * @typedef {object} Delivery
 * @property {string} id
 * @property {string} type
 * @property {"pending" | "held" | "delivered" | "failed" | "stale"} state
 * @property {number} attempts
 * @property {string} createdAt
 * @property {number | null} lastStatus
 * @property {string | null} lastError
 */

const POLL_MS = 2000;
const TONES = { pending: "held", held: "held", delivered: "moving", failed: "failed", stale: "" };

/** @param {import("../actions/live-event.js").LiveEvent} event */
export function deliveriesPanel(event) {
  const path = `${event.path}/deliveries`;
  const summary = h("p", { class: "hint" });
  const failure = errorLine();
  const list = h("ul", { class: "deliveries rows", tabindex: 0, "aria-label": "Messages" });
  const test = actionForm(() => queue("test"), h("button", {}, "Send a test"));
  const whyOff = h("p", { class: "caution", role: "status" });
  const resumeForm = actionForm(resume, h("button", { class: "primary" }, "Resume deliveries"));
  const offNotice = h(
    "div",
    { class: "bar", hidden: true },
    whyOff,
    login.is("operator") ? resumeForm : "",
  );
  const oldSecret = h("p", { class: "hint" });
  const card = panel(
    { title: "Deliveries", tools: login.is("operator") ? [test] : [], wide: true },
    offNotice,
    summary,
    oldSecret,
    failure,
    list,
  );

  event.settings.watch(({ webhook }) => (card.hidden = !webhook));
  /** @type {Feed<{deliveries: Delivery[], reminders: number, offSince?: string}>} */
  const feed = new Feed({
    load: async () => (card.hidden ? { deliveries: [], reminders: 0 } : call("GET", path)),
    everyMs: () => POLL_MS,
    signal: event.signal,
  });

  /** @param {string} route */
  async function queue(route) {
    await call("POST", `${path}/${route}`);
    toast("Queued for sending");
    feed.refresh();
    event.noteAction();
  }

  async function resume() {
    await call("POST", `${path}/resume`);
    toast("The webhook is on again");
    feed.refresh();
    event.noteAction();
  }

  event.stats.watch(({ oldWebhookSecretUntil: until }) =>
    setText(oldSecret, until ? `The old secret signs too, until ${formatTime(until)}.` : ""),
  );

  let shown = "";
  feed.watchFailure((reason) => setText(failure, reason));
  feed.watch(({ deliveries, reminders, offSince }) => {
    offNotice.hidden = !offSince;
    setText(whyOff, offSince ? describeOff(offSince) : "");
    setText(summary, `Visitors with a reminder: ${formatCount(reminders)}`);
    // Skip an unchanged list, because redrawing takes the focus from its buttons.
    if (shown === JSON.stringify(deliveries)) return;
    shown = JSON.stringify(deliveries);
    const rows = deliveries.map((it) => row(it, () => queue(`${it.id}/retry`)));
    list.replaceChildren(...(rows.length > 0 ? rows : [h("li", {}, "Nothing sent yet")]));
  });
  return card;
}

/** @param {string} since */
function describeOff(since) {
  return `Switched off since ${formatTime(since)}, when the receiver answered 410. Messages are held, and visitors are offered no reminder.`;
}

/**
 * @param {Delivery} delivery
 * @param {() => Promise<void>} retry
 */
function row({ type, state, attempts, createdAt, lastStatus, lastError }, retry) {
  const facts = [
    formatTime(createdAt),
    counted(attempts, "attempt"),
    lastStatus && `HTTP ${lastStatus}`,
    lastError,
  ];
  const canRetry = state === "failed" || (state === "pending" && attempts > 0);
  return h(
    "li",
    { class: "bar" },
    h(
      "div",
      {},
      h("strong", {}, type),
      h("p", { class: "hint" }, facts.filter(Boolean).join(" · ")),
    ),
    canRetry && login.is("operator") ? actionForm(retry, h("button", {}, "Retry")) : "",
    h("span", { class: `badge ${TONES[state]}` }, state),
  );
}
