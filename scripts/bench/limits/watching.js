// Times requests that are made while other work goes on.

import { setTimeout as sleep } from "node:timers/promises";

/**
 * Repeats a request until the work ends. It returns the work's result, and what became of the requests.
 * @template T
 * @param {() => Promise<unknown>} request
 * @param {() => Promise<T>} work
 */
export async function whileRepeating(request, work, pauseMs = 20) {
  const seen = { longestMs: 0, failed: 0 };
  let isWorking = true;
  async function repeat() {
    while (isWorking) {
      const sentAt = performance.now();
      await request().catch(() => (seen.failed += 1));
      seen.longestMs = Math.max(seen.longestMs, performance.now() - sentAt);
      await sleep(pauseMs);
    }
  }
  // The work starts first, so that the time which it takes to prepare a body is no request's.
  const working = work().finally(() => (isWorking = false));
  await Promise.allSettled([working, repeat()]);
  return { result: await working, ...seen };
}
