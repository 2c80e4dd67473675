// The main stories, with every request sent to any isolate of any data centre.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  HELD,
  STILL,
  allAdmitted,
  assertFromOrigin,
  assertProblem,
  assertWaitingPage,
  createBoard,
  eventually,
  hold,
  inSeconds,
  statusesAfterPolling,
} from "../../support/index.js";
import { startNetwork } from "../../support/network/index.js";
import { startSaleOnNetwork, untilEverywhere } from "../../support/network/stories.js";
import { startNotifying } from "../../support/shop/notifying.js";
import { EVENT, GUARDED, assertInLine, untilAdmitted } from "../../support/sale.js";

describe("on the network", { concurrency: 3 }, () => {
  test("visitors go in by their order, and never past the cap", async (t) => {
    const { anteroom } = await startNetwork(t);
    await anteroom.createEvent(EVENT, { ratePerMinute: 0, maxActive: 2, poll: { maxMs: 30_000 } });
    const visitors = await anteroom.queue(EVENT, 5);
    await anteroom.patch(EVENT, { ratePerMinute: 6000 });

    for (let inside = 0; inside < 4; inside += 2) {
      const [front, rest] = [visitors.slice(inside, inside + 2), visitors.slice(inside + 2)];
      const [statuses] = await Promise.all([
        statusesAfterPolling(rest),
        ...front.map(untilAdmitted),
      ]);
      assert.deepEqual(new Set(statuses), new Set(["QUEUED"]));
      assert.equal((await anteroom.stats(EVENT)).active, 2);
      await Promise.all(front.map((visitor) => visitor.leave()));
    }
    await untilAdmitted(visitors[4]);
  });

  test("a shopper waits at the gate, checks out, and is then let through nowhere", async (t) => {
    const { anteroom, origin } = await startNetwork(t);
    origin.on("/tickets/pay", (_, response) =>
      response.writeHead(200, { "Anteroom-Release": "1" }).end(),
    );
    await anteroom.createEvent(EVENT, { ...STILL, routes: ["/tickets/*"] });
    await untilEverywhere(429, () => anteroom.request(GUARDED));
    const shopper = anteroom.visitor(EVENT);
    assertWaitingPage(await shopper.navigate(GUARDED));

    await anteroom.admit(EVENT, { count: 1 });
    await untilAdmitted(shopper);
    for (let page = 0; page < 20; page++) assertFromOrigin(await shopper.navigate(GUARDED));
    assert.equal((await shopper.request("/tickets/pay", { method: "POST" })).status, 200);

    const headers = { "Anteroom-Token": shopper.token };
    await untilEverywhere(429, () => anteroom.request(GUARDED, { headers }));
    assert.partialDeepStrictEqual(await anteroom.stats(EVENT), {
      joined: 1,
      released: 1,
      active: 0,
    });
  });

  test("every kind of held connection is told of its turn", async (t) => {
    const { anteroom, waiters } = await startSaleOnNetwork(t, { waiting: HELD.length });
    const held = await Promise.all(HELD.map((kind, index) => hold(t, kind, waiters[index])));
    await anteroom.admit(EVENT, { count: HELD.length });
    const told = await Promise.all(held.map((it) => it.until({ status: "ADMITTED" })));
    assert.equal(new Set(told.map(({ token }) => token)).size, HELD.length);
  });

  test("a draw gives each entrant one place, and lets them all in", async (t) => {
    const { anteroom } = await startNetwork(t);
    await anteroom.createEvent(EVENT, { order: "draw", opensAt: inSeconds(8), ratePerMinute: 0 });
    const entrants = Array.from({ length: 20 }, () => anteroom.visitor(EVENT));
    await Promise.all(entrants.map((entrant) => entrant.join()));

    await Promise.all(entrants.map((it) => it.pollUntil(({ status }) => status === "QUEUED")));
    await anteroom.patch(EVENT, { ratePerMinute: 6000 });
    await allAdmitted(entrants);
    assert.partialDeepStrictEqual(await anteroom.stats(EVENT), { joined: 20, admitted: 20 });
  });

  test("turning an event off, on again and resetting it reaches every isolate", async (t) => {
    const { anteroom, shopper, waiters } = await startSaleOnNetwork(t);
    await anteroom.patch(EVENT, { state: "off" });
    await untilEverywhere(200, () => anteroom.request(GUARDED));
    await anteroom.patch(EVENT, { state: "open" });
    await untilEverywhere(429, () => anteroom.request(GUARDED));
    await assertInLine(waiters);

    await anteroom.reset(EVENT);
    await untilEverywhere(429, () => shopper.request(GUARDED));
    assert.equal((await waiters[0].poll()).status, "EXPIRED");
  });

  test("every object is made in the region that LOCATION_HINT names", async (t) => {
    const { anteroom, takeCalls } = await startNetwork(t, { env: { LOCATION_HINT: " WEUR " } });
    const { receiver, subscribe, admit } = await startNotifying(t, anteroom);
    await subscribe("fan@example.com");
    await admit(1);
    await receiver.until("visitor.called");
    await createBoard(anteroom, "league");
    await eventually(
      async () => (await anteroom.request("/_anteroom/v1/boards/league")).status === 200,
    );

    const calls = await takeCalls();
    assert.equal(new Set(calls.map(({ to }) => to)).size, 6);
    assert.deepEqual(new Set(calls.map(({ locationHint }) => locationHint)), new Set(["weur"]));
  });

  test("a mistyped LOCATION_HINT is named, and no object is made", async (t) => {
    const { anteroom, takeCalls } = await startNetwork(t, { env: { LOCATION_HINT: "europe" } });
    for (const answer of [await anteroom.request("/"), await anteroom.admin("GET", "/events")]) {
      assertProblem(answer, 503, "misconfigured");
      assert.match(answer.json.detail, /LOCATION_HINT must be one of .*weur/);
    }
    assert.deepEqual(await takeCalls(), []);
  });
});
