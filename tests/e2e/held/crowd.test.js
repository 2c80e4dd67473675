// Many held connections at once: what they cost the Room, and what a crash under them costs them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { HELD, STILL, eventually, hold, sleep, startSite } from "../../support/index.js";
import { assertInLine } from "../../support/sale.js";

const { anteroom } = await startSite();

const CROWD = 90;
/** For a crowd this small: two relays, each of which calls four times a second. */
const SETTINGS = { ...STILL, expectedCrowd: 1000 };
const ROOM_CALLS_A_SECOND = 8;

const holdAll = (t, visitors, transports) =>
  Promise.all(visitors.map((each, index) => hold(t, transports[index % transports.length], each)));

test("the Room is called for each relay, not for each connection", async (t) => {
  await anteroom.createEvent("calls", SETTINGS);
  const connections = await holdAll(t, await anteroom.queue("calls", CROWD), ["stream", "socket"]);
  await Promise.all(connections.map(({ until }) => until()));

  const started = performance.now();
  const before = await anteroom.stats("calls");
  await sleep(2000);
  const calls = (await anteroom.stats("calls")).roomCalls - before.roomCalls;
  const seconds = (performance.now() - started) / 1000;
  assert.ok(calls / seconds < 2 * ROOM_CALLS_A_SECOND, `${calls} calls in ${seconds} s`);
});

test("connections that are dropped are let go", async (t) => {
  await anteroom.createEvent("dropped", SETTINGS);
  const connections = await holdAll(t, await anteroom.queue("dropped", CROWD), ["socket"]);
  const holds = (count) => async () => (await anteroom.stats("dropped")).held === count;
  await eventually(holds(CROWD));
  for (const { close } of connections) close();
  await eventually(holds(0));
});

test("a crash under held connections loses no place, and admission goes on in order", async (t) => {
  await anteroom.createEvent("crash", SETTINGS);
  const visitors = await anteroom.queue("crash", CROWD);
  const before = await holdAll(t, visitors, HELD);
  await anteroom.restart();
  await Promise.all(before.map(({ ended }) => ended));
  await assertInLine(visitors);

  const after = await holdAll(t, visitors, HELD);
  await anteroom.admit("crash", { count: 6 });
  await Promise.all(after.slice(0, 6).map(({ until }) => until({ status: "ADMITTED" })));
  await assertInLine(visitors.slice(6));
});
