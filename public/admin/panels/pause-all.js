/** Pauses, or resumes, every event that is listed. */

import { actionForm, confirmed, toast } from "../actions/feedback.js";
import { explain } from "../common/api.js";
import { h } from "../common/dom.js";
import { counted } from "../common/format.js";
import { Clash, saveChanges } from "../settings/saving.js";

/** @typedef {import("../common/api.js").Settings} Settings */

const STEPS = [
  {
    verb: "Pause",
    from: "open",
    to: "paused",
    effect: "Nobody else goes in, and everyone keeps their place",
  },
  { verb: "Resume", from: "paused", to: "open", effect: "Each lets people in again" },
];

/**
 * @param {() => Promise<Settings[]>} listed Gives the events as they are now.
 * @param {() => void} onDone
 */
export function pauseAllButtons(listed, onDone) {
  return STEPS.map(({ verb, from, to, effect }) => {
    const act = async () => {
      const events = (await listed()).filter(({ state }) => state === from);
      if (events.length === 0) return toast(`No event in the list is ${from}`);
      const count = counted(events.length, "event");
      const consequence = `${effect}: ${events.map(({ id, title }) => title || id).join(", ")}.`;
      if (!(await confirmed({ question: `${verb} ${count}?`, consequence, verb }))) return;

      const change = (/** @type {Settings} */ event) =>
        saveChanges(`/events/${event.id}`, event, { state: to }).then(
          ({ news }) => news("") && `${event.id}: ${news("")}`,
          (error) =>
            `${event.id}: ${error instanceof Clash ? "Someone else has just changed its state." : explain(error)}`,
        );
      const failures = (await Promise.all(events.map(change))).filter(Boolean);
      onDone();
      if (failures.length > 0) throw new Error(`These are not ${to}. ${failures.join(" ")}`);
      toast(`${count} ${to}`);
    };
    return actionForm(act, h("button", {}, `${verb} all`));
  });
}
