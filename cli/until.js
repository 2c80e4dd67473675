// Waits for something that takes a moment to be ready, such as a new event, which is not known everywhere at once.

import { setTimeout as sleep } from "node:timers/promises";

const RETRY_MS = 500;

/**
 * Tries until it works, or the time is up.
 * @template T
 * @param {number} deadline
 * @param {() => Promise<T>} attempt
 * @returns {Promise<T>}
 */
export function until(deadline, attempt) {
  return attempt().catch(async (error) => {
    if (Date.now() > deadline) throw error;
    await sleep(RETRY_MS);
    return until(deadline, attempt);
  });
}
