// The four times of a drop: with no traffic, across a restart, and when they are moved.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  HOUR,
  aSecondPast,
  assertProblem,
  assertWaitingPage,
  eventually,
  inSeconds,
  startAnteroom,
  startSite,
  statusesAfterPolling,
} from "../../support/index.js";

const { anteroom } = await startSite();

const LATER = inSeconds(HOUR);

/** For each time: the settings that it needs, and what a newcomer is told before and after it. */
const TIMES = {
  preQueueAt: [{ opensAt: LATER }, "SCHEDULED", "PREQUEUE"],
  drawAt: [{ opensAt: LATER, order: "draw" }, "PREQUEUE", "QUEUED"],
  opensAt: [{}, "PREQUEUE", "QUEUED"],
  closesAt: [{}, "QUEUED", "CLOSED"],
};

const statusOfNewcomer = async (site, event) => (await site.visitor(event).join()).status;

describe("a schedule", { concurrency: true }, () => {
  for (const [name, [settings, before, after]] of Object.entries(TIMES)) {
    const id = name.toLowerCase();

    test(`${name} takes effect within a second, with no traffic`, async () => {
      const time = inSeconds(3);
      await anteroom.createEvent(`quiet-${id}`, { ...settings, [name]: time });
      await aSecondPast(time);
      assert.equal(await statusOfNewcomer(anteroom, `quiet-${id}`), after);
    });

    test(`${name} can be brought forward, and does not take effect early`, async () => {
      const event = `sooner-${id}`;
      await anteroom.createEvent(event, { ...settings, [name]: LATER });
      assert.equal(await statusOfNewcomer(anteroom, event), before);

      const time = inSeconds(3);
      await anteroom.patch(event, { [name]: time });
      await eventually(async () => (await statusOfNewcomer(anteroom, event)) === after);
      assert.ok(Date.now() >= Date.parse(time));
    });

    test(`${name} can be put off`, async () => {
      const time = inSeconds(4);
      await anteroom.createEvent(`later-${id}`, { ...settings, [name]: time });
      await anteroom.patch(`later-${id}`, { [name]: LATER });
      await aSecondPast(time);
      assert.equal(await statusOfNewcomer(anteroom, `later-${id}`), before);
    });
  }

  test("times that pass while the Worker is down have taken effect when it is back", async (t) => {
    const own = await startAnteroom();
    t.after(() => own.stop());
    await own.createEvent("opens", { order: "draw", opensAt: LATER });
    const entrants = await own.queue("opens", 3);
    const { draw } = await own.summary("opens");

    const time = inSeconds(2);
    await own.patch("opens", { opensAt: time });
    await own.createEvent("closes", { closesAt: time });
    await own.kill();
    await aSecondPast(time);
    await own.restart();

    assert.equal(await statusOfNewcomer(own, "closes"), "CLOSED");
    assert.equal((await own.visitor("opens").join()).afterDraw, true);
    await Promise.all(entrants.map((entrant) => entrant.untilAdmitted()));
    await eventually(async () => {
      const { seedHash, entrants } = (await own.summary("opens")).draw;
      assert.deepEqual({ seedHash, entrants }, { ...draw, entrants: 3 });
    });
  });

  test("someone too early is told the times, and gets no ticket", async () => {
    const times = { preQueueAt: LATER, opensAt: inSeconds(2 * HOUR) };
    await anteroom.createEvent("early", { routes: ["/early/*"], ...times });
    const visitor = anteroom.visitor("early");
    const { ticket, preQueueAt, opensAt, nextPollMs } = await visitor.join();
    assert.equal(ticket, undefined);
    assert.deepEqual([preQueueAt, opensAt].map(Date.parse), Object.values(times).map(Date.parse));
    assert.ok(nextPollMs >= 200 && nextPollMs <= 1000);
    await eventually(async () => assertWaitingPage(await visitor.navigate("/early/a")));
    assert.equal((await anteroom.stats("early")).joined, 0);
  });

  test("with fifo, places follow arrival, and nobody gets in before the opening", async () => {
    await anteroom.createEvent("fifo", { opensAt: LATER });
    const visitors = await anteroom.queue("fifo", 3);
    await anteroom.patch("fifo", { drawAt: inSeconds(0) });
    for (const [index, visitor] of visitors.entries()) {
      const { position, etaMs } = await visitor.pollUntil(({ status }) => status === "QUEUED");
      assert.equal(position, index + 1);
      assert.ok(etaMs > 0.9 * HOUR * 1000, `${etaMs} ms`);
    }
    await anteroom.admit("fifo", { count: 3 });
    assert.deepEqual(await statusesAfterPolling(visitors), ["QUEUED", "QUEUED", "QUEUED"]);
  });

  test("closing tells waiters at their next poll, and sessions go on", async () => {
    await anteroom.createEvent("ends", { maxActive: 1 });
    const shopper = await anteroom.visitor("ends").enter();
    const [waiter] = await anteroom.queue("ends", 1);
    const closesAt = inSeconds(3);
    await anteroom.patch("ends", { closesAt });
    await aSecondPast(closesAt);
    const { status, reason } = await waiter.poll();
    assert.deepEqual({ status, reason }, { status: "CLOSED", reason: "ended" });
    assert.equal((await shopper.renew()).status, "ADMITTED");
  });

  for (const [what, settings, cause] of [
    ["a time with no offset", { opensAt: "2031-03-01T09:00:00" }, /opensAt.*offset/],
    [
      "a draw after the opening",
      { drawAt: inSeconds(2 * HOUR), opensAt: LATER },
      /opensAt.*after drawAt/,
    ],
    [
      "a pre-queue after the opening",
      { preQueueAt: inSeconds(2 * HOUR), opensAt: LATER },
      /opensAt.*after preQueueAt/,
    ],
    ["a close at the opening", { opensAt: LATER, closesAt: LATER }, /closesAt.*after opensAt/],
    ["a draw with no opening", { order: "draw" }, /opensAt.*required/],
  ]) {
    test(`${what} is refused, with its cause`, async () => {
      const json = { ratePerMinute: 1, ...settings };
      const refusal = await anteroom.admin("PUT", "/events/refused", { json });
      assertProblem(refusal, 422, "invalid_settings");
      assert.match(refusal.json.detail, cause);
    });
  }
});
