/** Answers which event guards a URL at some time, and why. */

import { actionForm } from "../actions/feedback.js";
import { call } from "../common/api.js";
import { h, panel, select } from "../common/dom.js";
import { ZONE, formatTime } from "../common/format.js";

const VERDICTS = {
  guards: "Guards it. No event with a higher priority is in force there.",
  outranked: "In force, but an event with a higher priority is too.",
  off: "Switched off.",
  notYet: "Not in force yet.",
  finished: "No longer in force.",
  bypassRoute: "Lets this route by.",
  bypassExtension: "Lets this kind of file by.",
};

/**
 * @typedef {object} Covering
 * @property {string} event
 * @property {number} priority
 * @property {string} route
 * @property {keyof typeof VERDICTS} verdict
 * @property {boolean} sessionsGoOn
 */

export function guardPanel() {
  const url = h("input", {
    "data-field": "url",
    required: true,
    placeholder: "/tickets/42",
    autocapitalize: "none",
  });
  const time = h("input", { type: "datetime-local" });
  const method = select({ GET: "GET", POST: "POST" });
  const answer = h("div", { role: "status" });

  async function ask() {
    answer.replaceChildren();
    const query = new URLSearchParams({ url: url.value, method: method.value });
    if (time.value) query.set("time", new Date(time.value).toISOString());
    answer.replaceChildren(...describe(await call("GET", `/guard?${query}`)));
  }

  const form = actionForm(
    ask,
    h("label", { class: "grow" }, "URL or path", url),
    h("label", {}, `Time in ${ZONE}, or blank for now`, time),
    h("label", {}, "Method", method),
    h("button", {}, "Check"),
  );
  form.classList.add("question");
  return panel({ title: "Which event guards a URL?" }, form, answer);
}

/** @param {{url: string, time: string, event: string | null, covering: Covering[]}} report */
function describe({ url, time, event, covering }) {
  const guard = h("strong", {}, event ?? "No event");
  const none = covering.length === 0 ? " No event’s routes cover it." : "";
  return [
    h("p", {}, guard, ` guards ${url} at ${formatTime(time)}.${none}`),
    h("ul", { class: "verdicts" }, ...covering.map(describeEvent)),
  ];
}

/** @param {Covering} covering */
function describeEvent({ event, priority, route, verdict, sessionsGoOn }) {
  return h(
    "li",
    {},
    h("a", { href: `#/events/${event}` }, event),
    h("span", { class: "hint" }, ` priority ${priority}, ${route} `),
    VERDICTS[verdict] + (sessionsGoOn ? " Its live sessions still pass." : ""),
  );
}
