// Waits for a condition rather than for a length of time.

import { setTimeout as sleep } from "node:timers/promises";

export { sleep };

/** Retries `check` until it neither throws nor returns false, and returns its result. */
export async function eventually(check, { timeoutMs = 30_000, intervalMs = 100 } = {}) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    try {
      const result = await check();
      if (result === false) throw new Error(`Still false after ${timeoutMs} ms: ${check}`);
      return result;
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(intervalMs);
  }
}
