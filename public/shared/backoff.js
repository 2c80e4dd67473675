/** Says how long to wait after a failure. */

/** After an outage the Room waits for retries within these bounds before it passes anyone over. */
const FIRST_RETRY_MS = 4_000;
const MAX_RETRY_MS = 60_000;

/**
 * Waiting for about as long as the failures have lasted doubles the delay each time. It is random,
 * so that a crowd that was cut off together does not come back together.
 * @param {number} failingForMs
 */
export function retryDelayMs(failingForMs) {
  const limitMs = Math.min(MAX_RETRY_MS, FIRST_RETRY_MS + failingForMs);
  return (limitMs * (1 + Math.random())) / 2;
}
