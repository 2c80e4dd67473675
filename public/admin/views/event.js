/** One event, live: a heading over a grid of panels. */

import { call } from "../common/api.js";
import { h, setText } from "../common/dom.js";
import { errorLine } from "../common/feedback.js";
import { LiveEvent } from "../common/live-event.js";
import { activityPanel } from "../panels/activity.js";
import { controlsPanel } from "../panels/controls.js";
import { dangerPanel } from "../panels/danger.js";
import { deliveriesPanel } from "../panels/deliveries.js";
import { historyPanel } from "../panels/history.js";
import { previewPanel } from "../panels/preview.js";
import { statsPanel } from "../panels/stats.js";
import { phaseBadge } from "../common/phase.js";
import { outline } from "./events.js";

/** @type {((event: LiveEvent) => HTMLElement)[]} In the order shown. */
const PANELS = [
  statsPanel,
  controlsPanel,
  historyPanel,
  previewPanel,
  activityPanel,
  deliveriesPanel,
  dangerPanel,
];

/**
 * @param {string} id
 * @param {AbortSignal} signal
 */
export async function eventView(id, signal) {
  const event = new LiveEvent(await call("GET", `/events/${id}`), signal);
  const title = h("h1", { dir: "auto" });
  const phase = h("span");
  const facts = h("p", { class: "hint" });
  const stale = errorLine();

  event.settings.watch((settings) => {
    setText(title, settings.title || id);
    setText(facts, outline(settings));
    phase.replaceChildren(phaseBadge(settings));
  });
  event.stats.watchFailure((failure) => {
    setText(stale, failure && `These figures are out of date: ${failure}`);
  });

  const edit = h("a", { class: "button", href: `#/events/${id}/settings` }, "Settings");
  return [
    h("a", { class: "back", href: "#/" }, "Events"),
    h(
      "div",
      {},
      h("div", { class: "bar" }, h("div", { class: "title" }, title, phase), edit),
      facts,
    ),
    stale,
    h("div", { class: "panels" }, ...PANELS.map((panel) => panel(event))),
  ];
}
