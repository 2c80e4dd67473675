/** One event, live: a heading over a grid of panels. */

import { errorLine } from "../actions/feedback.js";
import { LiveEvent } from "../actions/live-event.js";
import { call, login } from "../common/api.js";
import { h, setText } from "../common/dom.js";
import { activityPanel } from "../panels/activity.js";
import { codesPanel } from "../panels/codes.js";
import { controlsPanel } from "../panels/controls.js";
import { dangerPanel } from "../panels/danger.js";
import { deliveriesPanel } from "../panels/deliveries.js";
import { liveHeading } from "../panels/heading.js";
import { historyPanel } from "../panels/history.js";
import { networksPanel } from "../panels/networks.js";
import { originPanel } from "../panels/origin.js";
import { previewPanel } from "../panels/preview.js";
import { readinessPanel } from "../panels/readiness.js";
import { statsPanel } from "../panels/stats.js";
import { supportPanel } from "../panels/support.js";
import { outline } from "./events.js";

/**
 * In the order shown, each with the least role that sees it.
 * @type {[(event: LiveEvent) => HTMLElement, import("../common/api.js").Role][]}
 */
const PANELS = [
  [readinessPanel, "reader"],
  [statsPanel, "reader"],
  [controlsPanel, "operator"],
  [originPanel, "reader"],
  [(event) => supportPanel([event.settings.value ?? {}], () => event.noteAction()), "support"],
  [historyPanel, "reader"],
  [networksPanel, "reader"],
  [codesPanel, "support"],
  [previewPanel, "operator"],
  [activityPanel, "reader"],
  [deliveriesPanel, "reader"],
  [dangerPanel, "operator"],
];

/**
 * @param {string} id
 * @param {AbortSignal} signal
 */
export async function eventView(id, signal) {
  const event = new LiveEvent(await call("GET", `/events/${id}`), signal);
  const stale = errorLine();

  const toPool = h("a", { class: "button" }, "Pool");
  const links = ["Report", ...(login.is("operator") ? ["Copy"] : []), "Settings"].map((name) =>
    h("a", { class: "button", href: `#/events/${id}/${name.toLowerCase()}` }, name),
  );
  const heading = liveHeading(outline, [toPool, ...links]);
  const describe = () => {
    const settings = event.inForce;
    heading.show(settings);
    toPool.href = `#/pools/${settings.pool}`;
    toPool.hidden = !settings.pool || login.isLimited;
  };
  for (const feed of [event.settings, event.pool]) feed.watch(describe);
  event.stats.watchFailure((failure) => {
    setText(stale, failure && `These figures are out of date: ${failure}`);
  });

  const panels = PANELS.filter(([, least]) => login.is(least)).map(([panel]) => panel(event));
  return [
    h("a", { class: "back", href: "#/" }, "Events"),
    heading.element,
    stale,
    h("div", { class: "panels" }, ...panels),
  ];
}
