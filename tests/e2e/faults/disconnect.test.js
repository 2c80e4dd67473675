// A client that hangs up strands nobody who was relying on the call that its request had made.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { API, eventually, open, sleep } from "../../support/index.js";
import { EVENT, startSale } from "../../support/sale.js";

/** Longer than the edge goes on answering from one snapshot. */
const UNTIL_SNAPSHOT_IS_OLD_MS = 3000;

/** Sends a request, has `others` follow once its call is stuck in the Room, and hangs up. */
async function hangUpOn(sale, method, route, others) {
  await sale.inject({ Room: "hangs" });
  const request = open(sale.anteroom.url, `${API}/events/${EVENT}${route}`, { method });
  const closed = new Promise((resolve) => request.on("error", () => {}).on("close", resolve));
  request.end();
  await sale.untilACallHangs();

  const answers = Promise.all(others());
  request.destroy();
  await closed;
  await sale.heal();
  return answers;
}

describe("when a client hangs up", { concurrency: true }, () => {
  test("while leading a batch, the joins behind it each get a place of their own", async (t) => {
    const sale = await startSale(t);
    const standings = await hangUpOn(sale, "POST", "/join", () =>
      Array.from({ length: 30 }, () => sale.anteroom.visitor(EVENT).join()),
    );

    const positions = new Set(standings.map(({ position }) => position));
    assert.equal(positions.size, 30);
    assert.ok(Math.min(...positions) > sale.waiters.length);
    await sale.assertQueueIntact();
  });

  test("while refreshing the snapshot, others are answered and it is refreshed again", async (t) => {
    const { anteroom, ...sale } = await startSale(t);
    const summary = async () => (await anteroom.request(`${API}/events/${EVENT}`)).json;
    await sleep(UNTIL_SNAPSHOT_IS_OLD_MS);

    const summaries = await hangUpOn({ anteroom, ...sale }, "GET", "", () =>
      Array.from({ length: 30 }, summary),
    );

    for (const { waiting } of summaries) assert.equal(waiting, 4);
    await sale.assertQueueIntact();
    await eventually(async () => (await summary()).waiting === 3);
  });
});
