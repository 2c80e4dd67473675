// Whatever a visitor was told before a `kill -9` under load still holds after it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { decodeJwt } from "jose";
import { assertFromOrigin, eventually } from "../../support/index.js";
import { EVENT, GUARDED, assertInLine, startSale } from "../../support/sale.js";

/** Kills and restarts the runtime each time `progress()` passes one of the `marks`. */
async function crashAt(anteroom, marks, progress) {
  for (const mark of marks) {
    await eventually(() => progress() >= mark, { intervalMs: 1 });
    await anteroom.restart();
  }
}

test("crashes amid joins lose no place and give none twice", async (t) => {
  const { anteroom, shopper } = await startSale(t, { waiting: 0 });
  const told = new Map();
  async function keepJoining() {
    while (told.size < 300) {
      const visitor = anteroom.visitor(EVENT);
      told.set(visitor, (await eventually(() => visitor.join())).position);
    }
  }

  await Promise.all([
    ...Array.from({ length: 40 }, keepJoining),
    crashAt(anteroom, [80, 180], () => told.size),
  ]);

  assert.equal(new Set(told.values()).size, told.size);
  await Promise.all(
    [...told].map(async ([visitor, position]) => {
      assert.equal((await eventually(() => visitor.poll())).position, position);
    }),
  );
  assertFromOrigin(await shopper.navigate(GUARDED));
  assert.equal((await anteroom.stats(EVENT)).admitted, 1);
});

test("crashes amid admissions let in exactly those ordered, each with one session", async (t) => {
  const { anteroom, waiters } = await startSale(t, { waiting: 60 });
  const [called, rest] = [waiters.slice(0, 40), waiters.slice(40)];
  const sessions = new Map();

  async function keepPolling(visitor) {
    const { token } = await visitor.poll();
    if (token && !sessions.has(visitor)) sessions.set(visitor, decodeJwt(token).sid);
    return sessions.size >= called.length;
  }
  async function admitInFives() {
    for (let ordered = 0; ordered < called.length; ordered += 5) {
      const headers = { "Idempotency-Key": `order-${ordered}` };
      await eventually(() => anteroom.admit(EVENT, { count: 5 }, headers));
      await eventually(() => sessions.size > ordered, { intervalMs: 1 });
    }
  }

  await Promise.all([
    ...waiters.map((visitor) => eventually(() => keepPolling(visitor))),
    admitInFives(),
    crashAt(anteroom, [7, 22], () => sessions.size),
  ]);

  for (const visitor of called) {
    assert.equal(decodeJwt((await visitor.renew()).token).sid, sessions.get(visitor));
  }
  assert.equal(new Set(sessions.values()).size, called.length);
  await assertInLine(rest);
  assert.partialDeepStrictEqual(await anteroom.stats(EVENT), { admitted: 41, active: 41 });
});
