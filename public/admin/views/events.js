/** Lists the events. It reads only their settings, so it wakes no Room. */

import { listEvents } from "../common/api.js";
import { h } from "../common/dom.js";
import { formatCount, formatTime } from "../common/format.js";
import { phaseBadge } from "../common/phase.js";

export async function eventsView() {
  const events = await listEvents();
  const welcome = "No events yet. An event guards some routes and lets visitors in at your rate.";
  return [
    h(
      "div",
      { class: "bar" },
      h("h1", {}, "Events"),
      h("a", { class: "button primary", href: "#/new" }, "New event"),
    ),
    events.length > 0
      ? h("ul", { class: "events" }, ...events.map(eventCard))
      : h("p", { class: "card empty" }, welcome),
  ];
}

/** @param {import("../common/api.js").Settings} event */
function eventCard(event) {
  const link = h("a", { href: `#/events/${event.id}`, dir: "auto" }, event.title || event.id);
  return h(
    "li",
    { class: "card" },
    h("div", { class: "bar" }, h("h2", {}, link), phaseBadge(event)),
    h("p", { class: "hint" }, outline(event)),
  );
}

/**
 * An event's main settings in one line.
 * @param {import("../common/api.js").Settings} event
 */
export function outline({ id, routes, ratePerMinute, opensAt, closesAt }) {
  const facts = [
    id,
    routes.length > 2 ? `${routes.length} routes` : routes.join(", "),
    `${formatCount(ratePerMinute)} a minute`,
    opensAt && `opens ${formatTime(opensAt)}`,
    closesAt && `closes ${formatTime(closesAt)}`,
  ];
  return facts.filter(Boolean).join(" · ");
}
