// What the shop tells Anteroom during a sale: how much is left, and who is paying.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { decodeJwt } from "jose";
import { assertProblem, eventually, startSite, statusesAfterPolling } from "../../support/index.js";

const { anteroom } = await startSite();

describe("a sale", { concurrency: true }, () => {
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
