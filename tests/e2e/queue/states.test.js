// What visitors meet when an event is paused, closed or off.

import assert from "node:assert/strict";
import { test } from "node:test";
import { decodeJwt } from "jose";
import {
  assertFromOrigin,
  assertWaitingPage,
  startSite,
  statusesAfterPolling,
} from "../../support/index.js";

const { anteroom, origin } = await startSite();

test("while paused, joins and sessions go on but nobody is let in", async () => {
  await anteroom.createEvent("paused");
  const inside = await anteroom.visitor("paused").enter();
  await anteroom.patch("paused", { state: "paused" });

  const waiter = anteroom.visitor("paused");
  assert.partialDeepStrictEqual(await waiter.join(), { position: 1, paused: true });
  assert.deepEqual(await statusesAfterPolling([waiter]), ["QUEUED"]);
  assert.equal((await inside.renew()).status, "ADMITTED");

  await anteroom.patch("paused", { state: "open" });
  await waiter.untilAdmitted();
});

test("once closed, waiters and newcomers are told so while sessions go on", async () => {
  await anteroom.createEvent("closed", { maxActive: 1, routes: ["/closed/*"] });
  const inside = await anteroom.visitor("closed").enter();
  const [waiter] = await anteroom.queue("closed", 1);
  await anteroom.patch("closed", { state: "closed" });

  assert.partialDeepStrictEqual(await waiter.poll(), { status: "CLOSED", reason: "ended" });
  assert.equal((await anteroom.visitor("closed").join()).status, "CLOSED");
  assertWaitingPage(await anteroom.visitor("closed").navigate("/closed/a"));
  assert.equal((await inside.renew()).status, "ADMITTED");
  assertFromOrigin(await inside.navigate("/closed/a"));
});

test("while off, the gate forwards everyone, with a token that says so", async () => {
  await anteroom.createEvent("off", { ratePerMinute: 0, routes: ["/off/*"], state: "off" });

  assertFromOrigin(await anteroom.request("/off/a", { headers: { "Anteroom-Token": "forged" } }));
  assert.equal(decodeJwt(origin.seen("/off/a")[0].headers["anteroom-token"]).via, "off");
  assert.equal((await anteroom.stats("off")).joined, 0);
});
