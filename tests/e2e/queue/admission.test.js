// Who is let in and when: a free slot, the cap and the order.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { allAdmitted, startSite, statusesAfterPolling } from "../../support/index.js";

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
});
