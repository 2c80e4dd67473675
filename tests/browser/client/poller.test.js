// When the client polls, to the millisecond, on a clock that the test moves.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as settle } from "node:timers/promises";
import { Poller } from "../../../public/client/poller.js";

globalThis.document = new EventTarget();
globalThis.addEventListener = (...listener) => globalThis.document.addEventListener(...listener);

const queued = (fields) => ({ status: "QUEUED", revision: 1, nextPollMs: 1000, ...fields });
const fail = (fields) => Promise.reject(Object.assign(new Error("failed"), fields));

/** Runs a poller whose nth poll gets `answer(n)`, and records when it polls and what it reports. */
function startPoller(t, answer, options) {
  t.mock.timers.enable({ apis: ["setTimeout", "Date"] });
  t.mock.method(performance, "now", Date.now);
  const times = [];
  const standings = [];
  const poller = new Poller({
    channelName: undefined,
    fetchStanding: async () => answer(times.push(Date.now())),
    onStanding: (standing) => standings.push(standing),
    onRetry: () => {},
    ...options,
  });
  t.after(() => poller.stop());

  async function pass(ms) {
    for (let passed = 0; passed < ms; passed += 100) {
      t.mock.timers.tick(100);
      await settle();
    }
  }
  return { poller, last: poller.run(queued()), times, standings, pass };
}

test("polls come exactly when told, and end with the wait", async (t) => {
  const answers = [queued({ nextPollMs: 2500 }), { status: "ADMITTED", revision: 2 }];
  const { last, times, pass } = startPoller(t, (n) => answers[n - 1]);
  await pass(20_000);
  assert.deepEqual(times, [1000, 3500]);
  assert.equal((await last).status, "ADMITTED");
});

test("an older standing is ignored, and polling goes on", async (t) => {
  const answers = [queued({ revision: 5 }), queued({ revision: 4 }), queued({ revision: 6 })];
  const { standings, pass } = startPoller(t, (n) => answers[n - 1]);
  await pass(3000);
  const revisions = standings.map(({ revision }) => revision);
  assert.deepEqual(revisions, [1, 5, 6]);
});

for (const [keepAsking, polls] of [
  [false, [1000]],
  [true, [1000, 8000, 15_000]],
]) {
  test(`a standing with checkAgainMs ${keepAsking ? "is asked about again with" : "ends the wait without"} keepAsking`, async (t) => {
    const expired = (n) => ({
      status: "EXPIRED",
      revision: 2,
      checkAgainMs: n < 3 ? 7000 : undefined,
    });
    const { last, times, pass } = startPoller(t, expired, { keepAsking });
    await pass(30_000);
    assert.deepEqual([times, (await last).status], [polls, "EXPIRED"]);
  });
}

test("an unknown status does not end the wait", async (t) => {
  const { times, pass } = startPoller(t, () => ({ status: "NOVEL", revision: 2 }));
  await pass(11_000);
  assert.deepEqual(times, [1000, 6000, 11_000]);
});

for (const [random, gaps] of [
  [1, [4000, 8000, 16_000, 32_000, 60_000, 60_000]],
  [0, [2000, 3000, 4500]],
]) {
  test(`retries back off at the ${random ? "top" : "bottom"} of their jitter`, async (t) => {
    t.mock.method(Math, "random", () => random);
    const { times, pass } = startPoller(t, () => fail({ status: 502 }));
    await pass(200_000);
    const seen = gaps.map((_, i) => times[i + 1] - times[i]);
    assert.deepEqual(seen, gaps);
  });
}

test("one good answer resets the backoff", async (t) => {
  t.mock.method(Math, "random", () => 1);
  const { times, pass } = startPoller(t, (n) => (n === 3 ? queued() : fail()));
  await pass(18_000);
  assert.deepEqual(times, [1000, 5000, 13_000, 14_000, 18_000]);
});

test("a retry comes at Retry-After when there is one", async (t) => {
  const { times, pass } = startPoller(t, () => fail({ status: 503, retryAfterMs: 30_000 }));
  await pass(40_000);
  assert.deepEqual(times, [1000, 31_000]);
});

test("a 403 from Anteroom ends the wait, and one from a firewall does not", async (t) => {
  const codes = [undefined, "invite_required"];
  const { last, times, pass } = startPoller(t, (n) => fail({ status: 403, code: codes[n - 1] }));
  await Promise.all([assert.rejects(last, { code: "invite_required" }), pass(20_000)]);
  assert.equal(times.length, 2);
});

test("waking again and again polls only once a second", async (t) => {
  const { times, pass } = startPoller(t, () => queued({ nextPollMs: 60_000 }));
  for (let i = 0; i < 25; i++) {
    globalThis.document.dispatchEvent(new Event("visibilitychange"));
    await pass(100);
  }
  assert.deepEqual(times, [100, 1100, 2100]);
});

test("stopping ends the polls, with no last standing", async (t) => {
  const { poller, last, times, pass } = startPoller(t, () => queued());
  await pass(1000);
  poller.stop();
  await pass(5000);
  assert.deepEqual(times, [1000]);
  assert.equal(await last, null);
});
