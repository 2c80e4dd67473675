// The client module, imported by a page of the site's own.

import assert from "node:assert/strict";
import { test } from "node:test";
import { decodeJwt } from "jose";
import { HOUR, INVITE_SECRET, eventually, inSeconds, makeInvite } from "../../support/index.js";
import { EVENT, newClient, startSale } from "../sale.js";

const BLOCK_STORAGE = `Object.defineProperty(window, "localStorage", {
  get() { throw new DOMException("Access is denied", "SecurityError"); },
})`;

for (const [how, mode, initScript] of [
  ["with cookies", "cookie", ""],
  ["with headers", "header", ""],
  ["with headers and no storage", "header", BLOCK_STORAGE],
]) {
  test(`a page joins, gets in, renews and leaves, ${how}`, async (t) => {
    const sale = await startSale(t);
    const profile = await sale.newProfile();
    if (initScript) await profile.addInitScript(initScript);
    const client = await newClient(profile, { mode });
    const from = await client.evaluate((client) => client.join());
    assert.equal(from.position, 1);

    await sale.anteroom.admit(EVENT, { count: 1 });
    const last = await client.evaluate((client, from) => client.follow({ from }), from);
    assert.equal(last.status, "ADMITTED");
    assert.equal((await client.evaluate((client) => client.renew())).status, "ADMITTED");
    const guarded = await client.evaluate(async ({ token }) => {
      const headers = token ? { "Anteroom-Token": token } : {};
      return (await fetch("/tickets/a", { headers })).status;
    });
    assert.equal(guarded, 200);
    assert.equal((await profile.cookies()).length > 0, mode === "cookie");

    await client.evaluate((client) => client.leave());
    assert.equal((await sale.anteroom.stats(EVENT)).active, 0);
  });
}

test("with headers, a second tab finds the first one's place", async (t) => {
  const sale = await startSale(t, { ahead: 1 });
  const profile = await sale.newProfile();
  for (let tab = 0; tab < 2; tab++) {
    const client = await newClient(profile, { mode: "header" });
    assert.equal((await client.evaluate((client) => client.join())).position, 2);
  }
});

test("following without a ticket rejects with the server's refusal", async (t) => {
  const sale = await startSale(t);
  const client = await newClient(await sale.newProfile());
  const refusal = await client.evaluate((client) =>
    client.follow().catch(({ name, status }) => ({ name, status })),
  );
  assert.deepEqual(refusal, { name: "AnteroomError", status: 401 });
});

test("following from too early joins again, with the same invite", async (t) => {
  const later = inSeconds(HOUR);
  const invites = { secret: INVITE_SECRET, required: true };
  const sale = await startSale(t, {
    invites,
    preQueueAt: later,
    opensAt: later,
    ratePerMinute: 600,
  });
  const client = await newClient(await sale.newProfile(), { mode: "header" });
  const invite = await makeInvite(EVENT, "m1");
  const from = await client.evaluate((client, invite) => client.join({ invite }), invite);
  assert.equal(from.status, "SCHEDULED");

  await sale.anteroom.patch(EVENT, { preQueueAt: null, opensAt: null });
  const last = await client.evaluate((client, from) => client.follow({ from }), from);
  assert.equal(decodeJwt(last.token).sub, "m1");
});

test("with keepAsking, a follow outlasts two closings, before it has a place and after", async (t) => {
  const sale = await startSale(t, { state: "closed" });
  const client = await newClient(await sale.newProfile());
  assert.equal((await client.evaluate((client) => client.follow({ join: {} }))).status, "CLOSED");

  const last = client.evaluate((client) =>
    client.follow({
      join: {},
      keepAsking: true,
      onStanding: ({ status }) => (window.latest = status),
    }),
  );
  const untilStatus = (status) =>
    eventually(async () => (await client.evaluate(() => window.latest)) === status);
  await untilStatus("CLOSED");
  for (const [state, status] of [
    ["open", "QUEUED"],
    ["closed", "CLOSED"],
    ["open", "QUEUED"],
  ]) {
    await sale.anteroom.patch(EVENT, { state });
    await untilStatus(status);
  }
  await sale.anteroom.admit(EVENT, { count: 1 });
  assert.equal((await last).status, "ADMITTED");
  assert.equal((await sale.anteroom.stats(EVENT)).joined, 1);
});
