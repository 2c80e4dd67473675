/** Brings the element's card to life: its buttons, its forms and its memory. Every wait uses the same ones. */

import { Memory } from "../card/memory.js";
import { MoveOffer } from "../card/move-offer.js";
import { ignoreSecondClicks, unlessUnderWay } from "../card/presses.js";
import { ReminderForm } from "../card/reminder-form.js";
import { TurnAlert } from "../card/turn-alert.js";
import { CodeBox } from "./code-box.js";

/** @import { View } from "../card/view.js" */
/** @import { AnteroomClient } from "../client/client.js" */

/** @typedef {ReturnType<typeof buildParts>} Parts */

/**
 * @param {View} view
 * @param {object} options
 * @param {string} options.event
 * @param {AnteroomClient} options.client
 * @param {boolean} options.canMove
 * @param {() => Promise<unknown>} options.tryAgain This and the next settle when the server has answered.
 * @param {(code: string) => Promise<unknown>} options.joinWithCode
 */
export function buildParts(view, { event, client, canMove, tryAgain, joinWithCode }) {
  ignoreSecondClicks(view.root);
  const press = unlessUnderWay(tryAgain);
  for (const button of view.root.querySelectorAll(".card > button")) {
    button.addEventListener("click", () => press());
  }
  const memory = new Memory(event);
  return {
    view,
    memory,
    turnAlert: new TurnAlert(view, memory),
    codeBox: new CodeBox(view, joinWithCode),
    reminderForm: new ReminderForm(view, client, memory),
    moveOffer: canMove ? new MoveOffer(view, client, () => location.href) : undefined,
  };
}
