// What a visitor's address, or being a verified bot, changes: the limit on joins, and the bypass.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  STILL,
  assertFromOrigin,
  assertProblem,
  eventually,
  startSite,
} from "../../support/index.js";
import { wrappedWorker } from "../../support/workers/wrapped.js";

const { anteroom } = await startSite({ worker: wrappedWorker("cf-worker.js") });

const from = (address) => ({ "CF-Connecting-IP": address });
const joinFrom = (event, address) => anteroom.visitor(event).tryJoin(undefined, from(address));

/** Guards a path, and resolves to what asks for it once the gate knows. */
async function guarded(event, bypass) {
  await anteroom.createEvent(event, { ...STILL, routes: [`/${event}/*`], bypass });
  const ask = (headers) => anteroom.request(`/${event}/a`, { headers });
  await eventually(async () => (await ask()).status === 429);
  return ask;
}

describe("the limit on joins", { concurrency: true }, () => {
  test("is off by default", async () => {
    await anteroom.createEvent("campus", STILL);
    await Promise.all(Array.from({ length: 100 }, () => joinFrom("campus", "192.0.2.1")));
    assert.equal((await anteroom.stats("campus")).joined, 100);
  });

  test("is not shared by visitors with no known address", async () => {
    await anteroom.createEvent("unknown", { ...STILL, joinsPerMinutePerIp: 1 });
    assert.equal((await anteroom.queue("unknown", 3)).at(-1).standing.position, 3);
  });

  for (const [what, event, [first, second, third], other] of [
    ["an IPv4 address", "v4", Array(3).fill("192.0.2.1"), "192.0.2.2"],
    ["an IPv6 /64", "v6", ["2001:db8::1", "2001:db8::2", "2001:db8::f:0:0:3"], "2001:db8:0:1::1"],
  ]) {
    test(`holds back ${what}, and not its neighbour`, async () => {
      await anteroom.createEvent(event, { ...STILL, joinsPerMinutePerIp: 2 });
      for (const address of [first, second])
        assert.equal((await joinFrom(event, address)).status, 200);
      const refusal = await joinFrom(event, third);
      assertProblem(refusal, 429, "too_many_joins");
      assert.match(refusal.headers["retry-after"], /^\d+$/);
      assert.equal((await joinFrom(event, other)).json.position, 3);
    });
  }

  test("counts new places only", async () => {
    await anteroom.createEvent("reloads", { ...STILL, joinsPerMinutePerIp: 1 });
    const visitor = anteroom.visitor("reloads");
    for (let reload = 0; reload < 3; reload++) {
      assert.equal((await visitor.join(undefined, from("192.0.2.1"))).position, 1);
    }
  });
});

describe("the bypass", { concurrency: true }, () => {
  test("forwards listed ranges alone", async () => {
    const ask = await guarded("office", { cidrs: ["192.0.2.0/25", "2001:db8::/48"] });
    for (const address of ["192.0.2.127", "2001:db8:0:1::1"])
      assertFromOrigin(await ask(from(address)));
    for (const address of ["192.0.2.128", "2001:db8:1::1"])
      assertProblem(await ask(from(address)), 429);
    assertProblem(await ask({ "X-Forwarded-For": "192.0.2.1" }), 429);
  });

  test("lets crawlers that Cloudflare has verified read, and only when asked to", async () => {
    const [askOn, askOff] = [
      await guarded("bots", { verifiedBots: true }),
      await guarded("no-bots"),
    ];
    const bot = (verifiedBotCategory) => ({
      "Test-Cf": JSON.stringify({ verifiedBotCategory, botManagement: { verifiedBot: true } }),
    });
    const crawler = bot("Search Engine Crawler");
    assertFromOrigin(await askOn(crawler));
    assertFromOrigin(await askOn(bot("Page Preview")));

    assertProblem(await askOff(crawler), 429);
    assertProblem(await anteroom.request("/bots/a", { method: "POST", headers: crawler }), 429);
    for (const category of ["AI Assistant", "Monitoring & Analytics", ""])
      assertProblem(await askOn(bot(category)), 429);
    assertProblem(await askOn({ "User-Agent": "Googlebot" }), 429);
  });
});
