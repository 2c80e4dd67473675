/** Says how long to wait after a failure. */

/** The Room relies on these bounds: after an outage it waits this long before it skips anyone. */
const FIRST_RETRY_MS = 4_000;
const MAX_RETRY_MS = 60_000;

/**
 * Returns a delay about as long as the failures have lasted, so it grows with each retry. It is
 * random, so that a crowd that was cut off together does not come back together.
 * @param {number} failingForMs
 */
export function retryDelayMs(failingForMs) {
  const limitMs = Math.min(MAX_RETRY_MS, FIRST_RETRY_MS + failingForMs);
  return (limitMs * (1 + Math.random())) / 2;
}
