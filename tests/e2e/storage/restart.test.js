// What survives a crash.

import assert from "node:assert/strict";
import { test } from "node:test";
import { decodeJwt } from "jose";
import { STILL, assertFromOrigin, eventually, startSite } from "../../support/index.js";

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
