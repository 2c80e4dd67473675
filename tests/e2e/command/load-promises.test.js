// How `anteroom load` judges what its visitors saw, on made-up visits and a virtual clock.

import assert from "node:assert/strict";
import { test } from "node:test";
import { judge } from "../../../cli/load/promises.js";
import { hasPassed } from "../../../cli/load/report.js";
import { Visitor } from "../../../cli/load/visitor.js";

/** One a second, in bursts of five. */
const PLAN = { event: "load-0", visitors: 1, rate: 60, cap: 2, seconds: 600, within: 0 };

const JOINED = { after: 0, before: 100 };
const waiting = (place, seen) => ({ place, joined: JOINED, ...seen });
const admitted = (place, [after, before], seen) =>
  waiting(place, { admitted: { after, before, revision: 10 }, insideUntil: before, ...seen });
const keeps = (promise, visits, visitors = visits.length) =>
  judge({ ...PLAN, visitors }, visits)[promise].isKept;

test("the cap counts only those who are surely inside together", () => {
  const two = [1, 2].map((place) => admitted(place, [0, 1000], { insideUntil: 5000 }));
  assert.equal(keeps("cap", [...two, admitted(3, [0, 4999], { insideUntil: 9000 })]), false);
  assert.equal(keeps("cap", [...two, admitted(3, [0, 5000], { insideUntil: 9000 })]), true);
});

test("tokens that the network has bunched do not break the rate, and early starts do", () => {
  const crowd = (count, bounds) =>
    Array.from({ length: count }, (_, nth) => admitted(nth + 1, bounds(nth)));
  const bunched = crowd(25, (nth) => [Math.max(0, nth - 5) * 1000, 20_000]);
  assert.equal(keeps("rate", bunched), true);
  const steady = (ms) => crowd(100, (nth) => [nth * ms, nth * ms + 300]);
  assert.equal(keeps("rate", steady(1000)), true);
  assert.equal(keeps("rate", steady(900)), false);
  // A quiet time saves up no more than the burst.
  const rush = (count) => crowd(count, () => [60_000, 60_500]);
  assert.deepEqual([keeps("rate", rush(5)), keeps("rate", rush(6))], [true, false]);
});

test("a later place may get in first, but the earlier one must then have a slot", () => {
  const behind = admitted(9, [20_000, 21_000]);
  const keepsWith = (seen, ...others) => keeps("order", [waiting(5, seen), behind, ...others]);
  assert.equal(keepsWith({ waitedAt: 23_000, noSlotAtRevision: 10 }), true);
  assert.equal(keepsWith({ waitedAt: 23_000, noSlotAtRevision: 11 }), false);
  // An answer that is old for too long is no excuse.
  assert.equal(keepsWith({ waitedAt: 32_000, noSlotAtRevision: 9 }), false);

  const overtaken = { waitedAt: 23_000, noSlotAtRevision: 11 };
  assert.equal(keepsWith(overtaken, waiting(2, { cameLateAt: 22_000 })), true);
  assert.equal(keepsWith(overtaken, waiting(2, { cameLateAt: 1000 })), false);
  assert.equal(keepsWith(overtaken, waiting(7, { cameLateAt: 22_000 })), false);
  // In a part of a crowd, the one who came late may be in another part.
  assert.equal(keeps("order", [waiting(5, overtaken), behind], 1000), true);
});

test("a place that is better than the time of its join deserves breaks the order", () => {
  const first = waiting(9, { noSlotAtRevision: 11 });
  const second = (after) => admitted(1, [500, 900], { joined: { after, before: 300 } });
  assert.equal(keeps("order", [first, second(200)]), false);
  assert.equal(keeps("order", [first, second(50)]), true);
});

test("two visitors cannot have one place", () => {
  assert.equal(keeps("place", [waiting(1), waiting(2)]), true);
  assert.equal(keeps("place", [waiting(1), waiting(1)]), false);
});

test("a deployment that turns much of the crowd away does not pass, unless the sender was at fault", () => {
  const promises = { cap: true, rate: true, order: true, place: true };
  const run = { promises, tested: promises, evidence: {}, visitors: 100, admitted: 10 };
  assert.equal(hasPassed({ ...run, joined: 80 }), true);
  assert.equal(hasPassed({ ...run, joined: 79 }), false);
  assert.equal(hasPassed({ ...run, joined: 79, senderLimit: "It ran out of ports." }), true);
});

/** Plays one visitor, whose requests get these answers. Each may name the `ms` that it takes, or a `failure`. */
async function play(answers, listen) {
  let now = 0;
  const sent = [];
  const world = {
    listen,
    now: () => now,
    sleepUntil: async (time) => (now = Math.max(now, time)),
    async ask(route) {
      sent.push(`${route} at ${now}`);
      if (answers.length === 0) return { status: route === "leave" ? 204 : 404 };
      const { ms = 100, failure, ...standing } = answers.shift();
      now += ms;
      const usual = { status: "QUEUED", ticket: "t", reference: "000-042-123", nextPollMs: 5000 };
      const times = { serverTime: new Date(now), expiresAt: new Date(now + 300_000) };
      const json = JSON.parse(JSON.stringify({ ...usual, ...times, revision: now, ...standing }));
      return failure ?? { status: 200, json };
    },
  };
  return { ...(await new Visitor(PLAN, world, 0).play()), sent };
}

test("a visitor polls when told, heeds Retry-After, and frees their slot", async () => {
  const busy = { failure: { status: 503, retryAfterMs: 7000 } };
  const { sent, place, admitted } = await play([{}, busy, { status: "ADMITTED" }]);
  assert.deepEqual(sent.slice(0, 3), ["join at 0", "status at 5100", "status at 12200"]);
  assert.match(sent[3], /^leave/);
  assert.deepEqual([place, admitted.after, admitted.before], [42, 0, 12_300]);
});

test("a visitor whose poll may have come late has no more claim on the order", async () => {
  const punctual = await play([{}, { ms: 2000 }]);
  assert.equal(punctual.waitedAt, 5100);
  const late = await play([{}, { ms: 2500 }, {}]);
  assert.equal(late.waitedAt, 0);
  const unanswered = await play([{}, { ms: 10_000, failure: { status: 0 } }]);
  assert.equal(unanswered.cameLateAt, 15_100);
});

test("only a poll that the Room has answered shows that a visitor had no slot", async () => {
  const noSlotAt = async (...answers) => (await play(answers)).noSlotAtRevision;
  assert.equal(await noSlotAt({ etaMs: 9000 }), undefined);
  assert.equal(await noSlotAt({}, { etaMs: 9000, revision: 700 }), 700);
  assert.equal(await noSlotAt({}, { etaMs: 1000 }, { etaMs: null }), undefined);
});

test("a socket's message shows that only for the revision of the one before", async () => {
  const pushes = [800, 900].map((revision) => ({ status: "QUEUED", etaMs: 9000, revision }));
  const listen = async (ticket, times, onStanding) => (pushes.forEach(onStanding), "done");
  assert.equal((await play([{ position: 1 }], listen)).noSlotAtRevision, 800);
});

test("a place is lost if it ends, moves or goes back, but not by an answer that was overtaken", async () => {
  const lossAfter = async (answer) => (await play([{ position: 7 }, answer])).loss;
  assert.equal(await lossAfter({ position: 8 }), "went back from position 7 to 8");
  assert.equal(await lossAfter({ position: 8, revision: 0 }), undefined);
  assert.equal(await lossAfter({ reference: "000-043-120" }), "was given another place");
  assert.equal(await lossAfter({ status: "EXPIRED", reason: "late" }), "was told EXPIRED (late)");
  assert.equal(await lossAfter({ status: "SOMETHING_NEW" }), undefined);
  assert.equal(await lossAfter({ failure: { status: 401 } }), "had their ticket refused");
});
