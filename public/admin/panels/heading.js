/** The heading of an event's or a pool's page. */

import { h, setText } from "../common/dom.js";
import { phaseBadge } from "../common/phase.js";

/** @typedef {import("../common/api.js").Settings} Settings */

/**
 * Returns the heading, and a function that shows some settings in it.
 * @param {(settings: Settings) => string} outline Makes the line under the title.
 * @param {Node[]} tools
 */
export function liveHeading(outline, tools) {
  const [title, phase, facts] = [h("h1", { dir: "auto" }), h("span"), h("p", { class: "hint" })];
  const bar = h(
    "div",
    { class: "bar" },
    h("div", { class: "title" }, title, phase),
    h("div", { class: "tools" }, ...tools),
  );
  return {
    element: h("div", {}, bar, facts),
    /** @param {Settings} settings */
    show(settings) {
      setText(title, settings.title || settings.id);
      setText(facts, outline(settings));
      phase.replaceChildren(phaseBadge(settings));
    },
  };
}
