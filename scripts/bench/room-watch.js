// Watches what the Room does during wrk's runs, through the operator's stats.

import { setTimeout as sleep } from "node:timers/promises";
import { EVENT } from "./clients/client.js";
import { wrk } from "./wrk.js";

/** @param {import("./servers.js").Anteroom} server */
export function watchRoom(server) {
  const sample = async () => ({ ...(await server.stats(EVENT)), at: performance.now() / 1000 });
  /** Totals over all runs. The peak includes the watcher's own call each second. */
  const seen = { runs: 0, succeeded: 0, joined: 0, rowsWritten: 0, peakCalls: 0 };

  /** @type {typeof wrk} */
  async function run(load, until) {
    const first = await sample();
    let [last, isRunning] = [first, true];
    const running = wrk(load, until).finally(() => (isRunning = false));
    while (isRunning) {
      await sleep(1000);
      const next = await sample();
      const calls = (next.roomCalls - last.roomCalls) / (next.at - last.at);
      seen.peakCalls = Math.max(seen.peakCalls, calls);
      last = next;
    }

    const result = await running;
    seen.runs += 1;
    seen.succeeded += result.succeeded;
    seen.joined += last.joined - first.joined;
    seen.rowsWritten += last.rowsWritten - first.rowsWritten;
    return result;
  }

  return { run, seen };
}
