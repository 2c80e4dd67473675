/** Lets a visitor's tabs take turns, so that only one of them talks to the server. */

/** Another tab steps in after 1 to 2 times this: well before a poll is 2 s late and loses order. */
const STANDBY_MS = 400;

/** Returns how long to leave a poll to another tab. It is random, so tabs step in one at a time. */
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
