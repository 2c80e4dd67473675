// What every held transport promises: the news, the order, and a slot that is not held for nobody.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { decodeJwt } from "jose";
import {
  API,
  HELD,
  STILL,
  assertFromOrigin,
  eventually,
  hold,
  sleep,
  startSite,
} from "../../support/index.js";
import { untilAdmitted } from "../../support/sale.js";

const { anteroom } = await startSite();

const ADMITTED = { status: "ADMITTED" };
const TURN_SECONDS = 2;

let events = 0;

/** A new event that guards `/{event}/*`, with `count` visitors in line. */
async function lineUp(count, settings) {
  const event = `sale-${++events}`;
  await anteroom.createEvent(event, { ratePerMinute: 0, routes: [`/${event}/*`], ...settings });
  return [event, ...(await anteroom.queue(event, count))];
}

describe("held connections", { concurrency: true }, () => {
  for (const transport of HELD) {
    test(`${transport}: admit reaches the first in line, and only them`, async (t) => {
      const [event, ...visitors] = await lineUp(2, STILL);
      const [first, second] = await Promise.all(visitors.map((each) => hold(t, transport, each)));
      await anteroom.admit(event, { count: 1 });

      const { token } = await first.until(ADMITTED);
      await first.ended;
      const headers = { "Anteroom-Token": token };
      assertFromOrigin(await anteroom.request(`/${event}/a`, { headers }));
      assert.ok(second.standings.every(({ status }) => status === "QUEUED"));
      assert.equal((await anteroom.stats(event)).admitted, 1);
    });

    test(`${transport}: a release reaches the next in line`, async (t) => {
      const [event, inside, next] = await lineUp(2, { ...STILL, maxActive: 1 });
      await anteroom.admit(event, { count: 2 });
      await untilAdmitted(inside);
      const connection = await hold(t, transport, next);
      await anteroom.release(event, decodeJwt(inside.token).sid);
      assert.equal(decodeJwt((await connection.until(ADMITTED)).token).aud, event);
    });

    test(`${transport}: a pause is heard, and a close ends the connection`, async (t) => {
      const [event, visitor] = await lineUp(1);
      const connection = await hold(t, transport, visitor);
      await anteroom.patch(event, { state: "paused", message: "Back soon" });
      await connection.until({ paused: true, message: "Back soon" });
      await anteroom.patch(event, { state: "closed" });
      await connection.until({ status: "CLOSED" });
      await connection.ended;
    });
  }

  /** The first of two visitors is pushed a token, while the second listens. */
  async function pushToFirst(t, transport) {
    const [event, first, second] = await lineUp(2, { maxActive: 1, turnSeconds: TURN_SECONDS });
    const [front, behind] = [await hold(t, transport, first), await hold(t, transport, second)];
    await anteroom.admit(event, { count: 5 });
    const { token } = await front.until(ADMITTED);
    return { event, first, second, behind, token };
  }

  for (const transport of ["stream", "socket"]) {
    test(`${transport}: an unused token lapses, and its slot goes to the next`, async (t) => {
      const { behind, token } = await pushToFirst(t, transport);
      const { pushed, exp } = decodeJwt(token);
      const left = exp - Date.now() / 1000;
      assert.equal(pushed, true);
      assert.ok(left <= TURN_SECONDS + 1, `good for ${left} s`);
      await behind.until(ADMITTED);
    });
  }

  test("a lapsed token leaves its ticket late once, with the same session, then expired", async (t) => {
    const [event, visitor] = await lineUp(1, { turnSeconds: TURN_SECONDS });
    await anteroom.admit(event, { count: 5 });
    const sids = [];
    for (let lapse = 0; lapse < 2; lapse++) {
      const { token } = await (await hold(t, "socket", visitor)).until(ADMITTED);
      sids.push(decodeJwt(token).sid);
      await eventually(async () => (await anteroom.stats(event)).active === 0);
    }
    assert.equal(sids[0], sids[1]);
    assert.equal((await visitor.poll()).status, "EXPIRED");
  });

  for (const [how, confirm] of [
    [
      "a request through the gate",
      (event, headers) => anteroom.request(`/${event}/a`, { headers }),
    ],
    ["renew", (_, headers, visitor) => call(visitor, "POST", "renew", headers)],
    ["session", (_, headers, visitor) => call(visitor, "GET", "session", headers)],
    ["a plain poll", (_, __, visitor) => visitor.call("GET", "status")],
  ]) {
    test(`${how} confirms a pushed token`, async (t) => {
      const { event, first, second, token } = await pushToFirst(t, "socket");
      assert.equal((await confirm(event, { "Anteroom-Token": token }, first)).status, 200);

      await sleep((TURN_SECONDS + 2) * 1000);
      assert.equal((await second.poll()).status, "QUEUED");
      assert.equal(decodeJwt((await first.poll()).token).sid, decodeJwt(token).sid);
    });
  }
});

function call({ event }, method, route, headers) {
  return anteroom.request(`${API}/events/${event}/${route}`, { method, headers });
}
