/** Resets or deletes the event, once the operator has confirmed it. */

import { send } from "../common/api.js";
import { h, panel } from "../common/dom.js";
import { actionForm, confirmed, toast } from "../common/feedback.js";

/** @param {import("../common/live-event.js").LiveEvent} event */
export function dangerPanel(event) {
  const reset = guarded(
    "Reset queue",
    `Reset ${event.id}?`,
    "Everyone loses their place, every session ends, and the history is cleared. The settings stay.",
    async () => {
      await event.operate("reset");
      toast("The queue was reset");
    },
  );
  const remove = guarded(
    "Delete event",
    `Delete ${event.id}?`,
    "Its settings, queue and history go for good, and its routes are open to everyone.",
    async () => {
      await send("DELETE", event.path);
      toast("Event deleted");
      location.hash = "#/";
    },
  );
  return panel({ title: "Start over", tools: [reset, remove], wide: true });
}

/**
 * @param {string} verb
 * @param {string} question
 * @param {string} consequence
 * @param {() => Promise<void>} action
 */
function guarded(verb, question, consequence, action) {
  const ask = async () => (await confirmed({ question, consequence, verb })) && action();
  return actionForm(ask, h("button", { class: "danger" }, verb));
}
