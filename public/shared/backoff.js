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

/**
 * The pause before each repeat of a request that the gate has refused. The gate can take 3 s to hear of a
 * change; if it refuses for longer, the token is not reaching it, and the caller should see that.
 */
export const REPEAT_PAUSES_MS = [0, 1_000, 2_000];
