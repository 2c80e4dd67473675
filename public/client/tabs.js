/** Lets a visitor's tabs take turns, so that only one of them talks to the server. */

/** A tab steps in after one to two of these: inside the 2 s for which the Room keeps the order. */
const STANDBY_MS = 400;

/** Random, so that tabs step in one at a time even where there are no locks. */
export function standbyMs() {
  return STANDBY_MS * (1 + Math.random());
}

/**
 * Runs a task, unless another tab holds the lock. Where locks are missing or denied, runs it anyway.
 * @param {string | undefined} name
 * @param {() => Promise<void>} task
 * @returns {Promise<boolean>} Whether the task ran.
 */
export function unlessLocked(name, task) {
  const run = async () => {
    await task().catch(console.error);
    return true;
  };
  if (!name || !navigator.locks) return run();
  return navigator.locks
    .request(name, { ifAvailable: true }, (lock) => lock !== null && run())
    .catch(run);
}
