/** Resets or deletes the event, once the operator has confirmed it. */

import { guardedButton, toast } from "../actions/feedback.js";
import { send } from "../common/api.js";
import { panel } from "../common/dom.js";

const RESET =
  "Everyone loses their place, every session ends, and the history and the report are cleared. The settings and the audit log stay.";
const NEW_DRAW =
  " The draw gets a new seed, so the hash that was published no longer holds. If its time has passed, there is no new draw until you set a later one.";

/** @param {import("../actions/live-event.js").LiveEvent} event */
export function dangerPanel(event) {
  const resetting = { verb: "Reset queue", question: `Reset ${event.id}?`, consequence: RESET };
  event.settings.watch(
    ({ order }) => (resetting.consequence = RESET + (order === "draw" ? NEW_DRAW : "")),
  );
  const reset = guardedButton(resetting, async () => {
    await event.operate("reset");
    toast("The queue was reset");
  });

  const consequence =
    "Its settings, queue and report go for good, and its routes are open to everyone.";
  const remove = guardedButton(
    { verb: "Delete event", question: `Delete ${event.id}?`, consequence },
    async () => {
      await send("DELETE", event.path);
      toast("Event deleted");
      location.hash = "#/";
    },
  );
  return panel({ title: "Start over", tools: [reset, remove], wide: true });
}
