// What survives a crash, and a change of signing key.

import assert from "node:assert/strict";
import { test } from "node:test";
import { decodeJwt, decodeProtectedHeader } from "jose";
import { newSigningKey } from "../../scripts/lib/secrets.js";
import { STILL, assertFromOrigin, assertProblem, eventually, startSite } from "../support/index.js";

const { anteroom } = await startSite();

const admitted = (visitor) => eventually(async () => (await visitor.poll()).status === "ADMITTED");
const positions = (visitors) =>
  Promise.all(visitors.map(async (each) => (await each.poll()).position));

test("a crash and restart keep every place, session and spent ticket", async () => {
  await anteroom.createEvent("sale", { ...STILL, routes: ["/sale/*"] });
  const [gone, inside, ...waiting] = await anteroom.queue("sale", 60);
  await anteroom.admit("sale", { count: 2 });
  await admitted(gone);
  await admitted(inside);
  await gone.leave();
  const { sid } = decodeJwt(inside.token);
  const places = waiting.map((_, index) => index + 1);
  await eventually(async () => assert.deepEqual(await positions(waiting), places));

  await anteroom.restart();

  assert.deepEqual(await positions(waiting), places);
  assertFromOrigin(await inside.navigate("/sale/a"));
  assert.equal(decodeJwt((await inside.renew()).token).sid, sid);
  assert.equal((await gone.poll()).status, "EXPIRED");
  assert.equal((await anteroom.visitor("sale").join()).position, 59);
  assert.partialDeepStrictEqual(await anteroom.stats("sale"), {
    joined: 61,
    active: 1,
    admitted: 2,
  });

  await anteroom.admit("sale", { count: 1 });
  await admitted(waiting[0]);
});

test("tickets and tokens outlive a new signing key, until their own key is retired", async () => {
  await anteroom.createEvent("keys", { ...STILL, routes: ["/keys/*"] });
  const [inside, waiter] = await anteroom.queue("keys", 2);
  await anteroom.admit("keys", { count: 1 });
  await admitted(inside);
  const headers = { "Anteroom-Token": inside.token };
  const [oldKey] = JSON.parse(anteroom.env.SIGNING_KEYS).keys;
  const newKey = newSigningKey();

  await anteroom.restart({ SIGNING_KEYS: JSON.stringify({ keys: [newKey, oldKey] }) });
  assert.equal((await waiter.poll()).status, "QUEUED");
  assertFromOrigin(await anteroom.request("/keys/a", { headers }));
  assert.equal(decodeProtectedHeader((await inside.renew()).token).kid, newKey.kid);

  await anteroom.restart({ SIGNING_KEYS: JSON.stringify({ keys: [newKey] }) });
  assertProblem(await anteroom.request("/keys/a", { headers }), 429);
  assertFromOrigin(await inside.request("/keys/a"));
});
