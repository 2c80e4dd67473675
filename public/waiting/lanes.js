/** Keeps a visitor's places in the lanes that the waiting page does not show. */

import { stateOf } from "../card/card.js";
import { AnteroomClient } from "../client/client.js";

/**
 * Polls for each such place, so that it misses no turn, and resolves when one has been let in.
 * @param {HTMLElement} root
 * @returns {Promise<void>}
 */
export function untilAnotherLaneAdmits(root) {
  return new Promise((resolve) => {
    for (const note of root.querySelectorAll("[data-kept]")) {
      const client = new AnteroomClient({ event: note.getAttribute("data-kept") ?? "" });
      const following = client.follow().catch(() => null);
      following.then((last) => (last && stateOf(last) === "admitted" ? resolve() : note.remove()));
    }
  });
}
