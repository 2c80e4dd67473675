// What an operator can do to a running event: admit by hand, reset, and start again.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { decodeJwt } from "jose";
import {
  allAdmitted,
  assertProblem,
  startSite,
  statusesAfterPolling,
} from "../../support/index.js";

const { anteroom } = await startSite();

/** Queues five visitors, runs `admit`, and claims that exactly the first `count` get in. */
async function assertAdmits(count, event, admit, settings) {
  await anteroom.createEvent(event, { ratePerMinute: 0, ...settings });
  const visitors = await anteroom.queue(event, 5);
  await admit((body, headers) => anteroom.admit(event, body, headers));

  await allAdmitted(visitors.slice(0, count));
  await statusesAfterPolling(visitors.slice(count));
  assert.equal((await anteroom.stats(event)).admitted, count);
}

describe("admit", { concurrency: true }, () => {
  test("adds up counts", () =>
    assertAdmits(3, "count", async (admit) => {
      await admit({ count: 2 });
      await admit({ count: 1 });
    }));

  test("replaces what is outstanding when told what is available", () =>
    assertAdmits(2, "available", async (admit) => {
      await admit({ count: 4 });
      await admit({ available: 2, ttlSeconds: 60 });
      await admit({ available: 2, ttlSeconds: 60 });
    }));

  test("counts a repeated Idempotency-Key once", () =>
    assertAdmits(2, "repeated", async (admit) => {
      for (const key of ["a", "a", "b", "a"]) await admit({ count: 1 }, { "Idempotency-Key": key });
    }));

  test("stays under the cap", () =>
    assertAdmits(2, "capped", (admit) => admit({ count: 5 }), { maxActive: 2 }));

  test("refuses a request that makes no sense", async () => {
    await anteroom.createEvent("muddled");
    for (const json of [{}, { count: -1 }, { count: "1" }, { count: 1, available: 1 }]) {
      const { status } = await anteroom.admin("POST", "/events/muddled/admit", { json });
      assert.ok([400, 422].includes(status), `${JSON.stringify(json)} answered ${status}`);
    }
  });
});

const FRESH_STARTS = {
  reset: (event) => anteroom.reset(event),
  async remade(event, settings) {
    await anteroom.admin("DELETE", `/events/${event}`);
    await anteroom.createEvent(event, settings);
  },
};

for (const [event, startAfresh] of Object.entries(FRESH_STARTS)) {
  test(`an event that is ${event} is empty, and honours no earlier ticket or token`, async () => {
    const settings = { maxActive: 1, routes: [`/${event}/*`] };
    await anteroom.createEvent(event, settings);
    const inside = await anteroom.visitor(event).enter();
    const [waiter] = await anteroom.queue(event, 1);

    await startAfresh(event, settings);

    assert.partialDeepStrictEqual(await anteroom.stats(event), { waiting: 0, active: 0 });
    assert.partialDeepStrictEqual(await waiter.poll(), { status: "EXPIRED", reason: "reset" });
    await waiter.enter();
    assert.notEqual(decodeJwt(waiter.token).sid, decodeJwt(inside.token).sid);
    assertProblem(await inside.request(`/${event}/a`), 429);
    assertProblem(await inside.call("POST", "renew"), 401);
  });
}
