// A sale for one test: a shopper, a queue, and a Worker of its own whose objects fail when told.

import assert from "node:assert/strict";
import { STILL, eventually, startAnteroom, startOrigin } from "./index.js";
import { wrappedWorker } from "./workers/wrapped.js";

export const EVENT = "sale";
export const GUARDED = "/tickets/a";

/** One shopper is inside and `waiting` visitors queue. All of it ends with the test `t`. */
export async function startSale(t, { waiting = 4, ...settings } = {}) {
  const origin = await startOrigin();
  const anteroom = await startAnteroom({
    origin,
    worker: wrappedWorker("faulty-worker.js"),
    env: { FAULTS: "{}" },
  });
  t.after(() => Promise.all([anteroom.stop(), origin.stop()]));

  await anteroom.createEvent(EVENT, { ...STILL, routes: ["/tickets/*"], ...settings });
  const [shopper, ...waiters] = await anteroom.queue(EVENT, 1 + waiting);
  await anteroom.admit(EVENT, { count: 1 });
  await untilAdmitted(shopper);
  await assertInLine(waiters);

  /** Sets faults by class, as in `{Room: "hangs"}`, and lifts all others. */
  const inject = (faults) => anteroom.request("/_faults", { method: "PUT", json: faults });

  return {
    anteroom,
    origin,
    shopper,
    waiters,
    inject,
    heal: () => inject({}),
    restartWith: (faults) => anteroom.restart({ FAULTS: JSON.stringify(faults) }),
    untilACallHangs: () =>
      eventually(async () => (await anteroom.request("/_faults")).json.hanging > 0, {
        intervalMs: 10,
      }),

    /** Claims that the queue is as it was, and that one more slot goes to its head alone. */
    async assertQueueIntact() {
      await eventually(() => anteroom.admit(EVENT, { available: 1 }));
      await untilAdmitted(waiters[0]);
      await assertInLine(waiters.slice(1));
      assert.equal((await anteroom.stats(EVENT)).admitted, 2);
    },
  };
}

/** Polls sooner than told, as these sales tell visitors to sleep for longer than a test lasts. */
export function untilAdmitted(visitor) {
  return eventually(async () => (await visitor.poll()).status === "ADMITTED");
}

/** Claims that the visitors come to stand at positions 1, 2, 3 and so on. */
export function assertInLine(visitors) {
  return eventually(async () => {
    const standings = await Promise.all(visitors.map((visitor) => visitor.poll()));
    assert.deepEqual(
      standings.map(({ position }) => position),
      visitors.map((_, index) => index + 1),
    );
  });
}
