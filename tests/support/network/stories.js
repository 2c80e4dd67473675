// Steps that tests on the network share.

import assert from "node:assert/strict";
import { STILL, eventually, sleep } from "../index.js";
import { EVENT, untilAdmitted } from "../sale.js";
import { startNetwork } from "./index.js";

/** Longer than any isolate uses its own copy without a look at the cache. */
export const untilIdle = () => sleep(3000);

/** One shopper is inside, and `waiting` visitors queue. */
export async function startSaleOnNetwork(t, { waiting = 1, ...options } = {}) {
  const network = await startNetwork(t, options);
  const { anteroom } = network;
  await anteroom.createEvent(EVENT, { ...STILL, routes: ["/tickets/*"] });
  const [shopper, ...waiters] = await anteroom.queue(EVENT, 1 + waiting);
  await anteroom.admit(EVENT, { count: 1 });
  await untilAdmitted(shopper);
  return { ...network, shopper, waiters };
}

/** Waits until this many requests in a row, each to any isolate, have had the status. */
export function untilEverywhere(status, ask, times = 30) {
  return eventually(async () => {
    const answers = await Promise.all(Array.from({ length: times }, ask));
    assert.deepEqual(new Set(answers.map((it) => it.status)), new Set([status]));
  });
}
