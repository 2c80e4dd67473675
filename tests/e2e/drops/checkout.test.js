// What the shop tells Anteroom during a sale: how much is left, and who is paying.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { decodeJwt } from "jose";
import {
  aSecondPast,
  assertFromOrigin,
  assertProblem,
  eventually,
  inSeconds,
  startSite,
  statusesAfterPolling,
} from "../../support/index.js";

const { anteroom } = await startSite();

describe("a sale", { concurrency: true }, () => {
  test("that sells out tells every waiter, front or back, and sessions go on", async () => {
    await anteroom.createEvent("gone", { ratePerMinute: 1, burst: 1, stock: 3 });
    const shopper = await anteroom.visitor("gone").enter();
    const waiters = Array.from({ length: 100 }, () => anteroom.visitor("gone"));
    for (const { stock } of await Promise.all(waiters.map((each) => each.join())))
      assert.equal(stock, 3);

    await anteroom.patch("gone", { stock: 0 });
    // A change is in force within three seconds.
    await aSecondPast(inSeconds(2));
    const standings = await Promise.all([
      ...waiters.map((each) => each.poll()),
      anteroom.visitor("gone").join(),
    ]);
    for (const { status, reason } of standings)
      assert.deepEqual([status, reason], ["CLOSED", "soldOut"]);
    assert.equal((await shopper.renew()).status, "ADMITTED");
  });

  test("that pauses when sold out keeps places for a restock", async () => {
    await anteroom.createEvent("restock", { stock: 0, onSoldOut: "pause", maxActive: 1 });
    const waiters = await anteroom.queue("restock", 2);
    assert.deepEqual(await statusesAfterPolling(waiters), ["QUEUED", "QUEUED"]);
    const { paused, stock, position } = waiters[1].standing;
    assert.deepEqual({ paused, stock, position }, { paused: true, stock: 0, position: 2 });

    await anteroom.patch("restock", { stock: 5 });
    await waiters[0].untilAdmitted();
    await eventually(async () => (await anteroom.summary("restock")).stock === 5);
  });

  test("holds a slot past the session's total life, and no longer than asked", async () => {
    const lives = { sessionSeconds: 3, maxSessionSeconds: 3 };
    await anteroom.createEvent("pay", { routes: ["/pay/*"], maxActive: 1, ...lives });
    const payer = await anteroom.visitor("pay").enter();
    await anteroom.hold("pay", decodeJwt(payer.token).sid, 8);
    const [next] = await anteroom.queue("pay", 1);

    await aSecondPast(payer.standing.expiresAt);
    assertFromOrigin(await payer.request("/pay/a"));
    assert.equal((await next.poll()).status, "QUEUED");
    await next.untilAdmitted();
    assertProblem(await payer.call("POST", "renew"), 401);
  });

  test("holds only a live session, for 1 to 3,600 seconds", async () => {
    await anteroom.createEvent("bounds");
    const payer = await anteroom.visitor("bounds").enter();
    const path = `/events/bounds/sessions/${decodeJwt(payer.token).sid}/hold`;
    const hold = (seconds) => anteroom.admin("POST", path, { json: { seconds } });
    for (const seconds of [undefined, 0, 3601, "60"]) assertProblem(await hold(seconds), 400);
    assert.equal((await hold(3600)).json.active, 1);
    await payer.leave();
    assertProblem(await hold(60), 404, "unknown_session");
  });
});
