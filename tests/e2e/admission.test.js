// Who is let in and when: the cap, the rate, the order, and visitors who are not there.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { allAdmitted, sleep, startSite, statusesAfterPolling } from "../support/index.js";

const { anteroom } = await startSite();

describe("admission", { concurrency: true }, () => {
  test("with a slot free, a join says to poll at once and that poll admits", async () => {
    await anteroom.createEvent("quiet");
    const visitor = anteroom.visitor("quiet");

    assert.partialDeepStrictEqual(await visitor.join(), { status: "QUEUED", nextPollMs: 0 });
    assert.equal((await anteroom.stats("quiet")).active, 0);
    assert.equal((await visitor.poll()).status, "ADMITTED");
  });

  test("the cap holds, and a freed slot goes to the next visitor", async () => {
    await anteroom.createEvent("capped", { maxActive: 3 });
    const visitors = await anteroom.queue("capped", 6);
    const [next, ...rest] = visitors.slice(3);

    const [, statuses] = await Promise.all([
      allAdmitted(visitors.slice(0, 3)),
      statusesAfterPolling([next, ...rest]),
    ]);
    assert.deepEqual(statuses, ["QUEUED", "QUEUED", "QUEUED"]);

    await visitors[0].leave();
    // Those behind ask first, and still do not get it.
    assert.deepEqual(await statusesAfterPolling(rest), ["QUEUED", "QUEUED"]);
    await next.untilAdmitted();
    assert.partialDeepStrictEqual(await anteroom.stats("capped"), { active: 3, admitted: 4 });
  });

  test("lowering the cap ends no session", async () => {
    await anteroom.createEvent("lowered", { maxActive: 2 });
    const visitors = await anteroom.queue("lowered", 2);
    await allAdmitted(visitors);
    await anteroom.patch("lowered", { maxActive: 1 });

    for (const visitor of visitors) assert.equal((await visitor.renew()).status, "ADMITTED");
  });

  test("the rate holds, and a quiet spell banks no more than the burst", async () => {
    const perSecond = 4;
    const burst = 3;
    await anteroom.createEvent("paced", { ratePerMinute: perSecond * 60, burst });
    await sleep(2000);

    const start = Date.now();
    const secondsAtEntry = [];
    await Promise.all(
      Array.from({ length: 20 }, async () => {
        await anteroom.visitor("paced").enter();
        secondsAtEntry.push((Date.now() - start + 1) / 1000);
      }),
    );

    for (const [index, seconds] of secondsAtEntry.entries()) {
      assert.ok(
        index + 1 <= burst + perSecond * seconds,
        `${index + 1} were in after ${seconds} s`,
      );
    }
  });

  test("visitors who closed their tabs hold nobody up", async () => {
    await anteroom.createEvent("gone", { maxActive: 10, turnSeconds: 2, state: "paused" });
    const visitors = await anteroom.queue("gone", 30);
    const [front, back] = [visitors.slice(0, 10), visitors.slice(20)];
    await anteroom.patch("gone", { state: "open" });

    const shopping = front.map(async (visitor) => {
      await visitor.untilAdmitted();
      await visitor.leave();
    });
    await Promise.all([...shopping, allAdmitted(back)]);

    assert.partialDeepStrictEqual(await anteroom.stats("gone"), { active: 10, admitted: 20 });
  });

  test("a visitor who was passed over goes first on coming back", async () => {
    await anteroom.createEvent("back", { maxActive: 1, turnSeconds: 2 });
    const [away, inside, behind] = await anteroom.queue("back", 3);
    await inside.untilAdmitted();
    await Promise.all([behind.poll(), away.poll()]);
    await inside.leave();

    await away.untilAdmitted();
    assert.equal((await behind.poll()).status, "QUEUED");
  });

  test("a visitor who comes back too late is told so", async () => {
    await anteroom.createEvent("late", { maxActive: 1, turnSeconds: 2, lateSeconds: 2 });
    const [away, present] = await anteroom.queue("late", 2);
    await present.untilAdmitted();
    // Any poll before then would count as coming back in time.
    await sleep(8000);

    const standing = await away.pollUntil(({ status }) => status !== "QUEUED", {
      timeoutMs: 10_000,
    });
    assert.partialDeepStrictEqual(standing, { status: "EXPIRED", reason: "late" });
  });
});
