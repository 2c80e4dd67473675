// A sale that goes on through a deploy, in which each part changes its code at a moment of its own.

import assert from "node:assert/strict";
import { test } from "node:test";
import { STILL, assertFromOrigin, assertProblem, eventually, hold } from "../../support/index.js";
import { anotherBuild, at, startNetwork } from "../../support/network/index.js";
import { untilEverywhere } from "../../support/network/stories.js";
import { EVENT, GUARDED, assertInLine, untilAdmitted } from "../../support/sale.js";

test("a deploy costs nobody a place or a session, and unguarded pages stay up", async (t) => {
  const next = anotherBuild(t);
  const { anteroom, deploy } = await startNetwork(t, { centres: 3, isolates: 1 });
  const warm = { headers: at(0) };
  await anteroom.createEvent(EVENT, { ...STILL, routes: ["/tickets/*"] });
  await untilEverywhere(429, () => anteroom.request(GUARDED, warm));
  const [shopper, ...waiters] = await anteroom.queue(EVENT, 3);
  await anteroom.admit(EVENT, { count: 1 });
  await untilAdmitted(shopper);

  for (const builds of [{ edge: next }, { edge: next, Relay: next }, { objects: next }]) {
    await deploy(builds);
    for (const headers of [at(0), at(1), at(2)]) {
      assertFromOrigin(await anteroom.request("/about", { headers }));
      assertFromOrigin(await shopper.navigate(GUARDED, headers));
      assertProblem(await anteroom.request(GUARDED, { headers }), 429);
    }
    const refused = await anteroom.visitor(EVENT).tryJoin();
    assertProblem(refused, 503, "unavailable");
    assert.match(refused.json.detail, /a deploy is under way/);
  }

  await deploy({ edge: next, objects: next });
  assert.equal((await shopper.renew()).status, "ADMITTED");
  waiters.push(...(await anteroom.queue(EVENT, 1)));
  await assertInLine(waiters);
  assert.equal((await anteroom.patch(EVENT, { message: "New" })).message, "New");
  await eventually(async () => (await anteroom.summary(EVENT)).message === "New");

  const socket = await hold(t, "socket", waiters[0]);
  await anteroom.admit(EVENT, { count: 1 });
  await socket.until({ status: "ADMITTED" });
  await untilAdmitted(waiters[0]);
  const expected = { joined: 4, admitted: 2, active: 2, waiting: 2 };
  assert.partialDeepStrictEqual(await anteroom.stats(EVENT), expected);
});
