// Drift: what someone has changed outside the files. `diff` shows it, and `apply` undoes it only when asked.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { INVITE_SECRET, makeInvite, startSite } from "../../support/index.js";
import { assertEnds } from "../../support/programs/command.js";
import { checkoutsFor } from "./checkout.js";
import { firstOf, startProxy } from "./proxy.js";

const { anteroom } = await startSite();
const inCheckout = checkoutsFor(anteroom);

const live = async (id) => (await anteroom.admin("GET", `/events/${id}`)).json;
const UNDO = ["apply", "--undo-drift"];

describe("drift", { concurrency: 3 }, () => {
  test("shows when an event is turned off and loses its routes, and is undone when asked", async (t) => {
    const files = { sale: { ratePerMinute: 60, routes: ["/tickets/*"] } };
    await inCheckout(t, ["apply"], files);
    const applied = await live("sale");
    await anteroom.patch("sale", { state: "off", routes: [], message: "Gone" });
    const shown =
      /^sale: drift.*\n {2}routes: \[\] live, \["\/tickets\/\*"\] by the file\n {2}state: "off" live.*\n {2}message: .*\n.*--undo-drift\n$/;
    for (const args of [["diff"], ["apply"], ["apply", "--overwrite"]])
      assertEnds(await inCheckout(t, args, files), 0, shown);
    assertEnds(await inCheckout(t, ["diff", "--undo-drift"], files), 1, /state: "off" → "open"/);
    assert.equal((await live("sale")).state, "off");

    assertEnds(await inCheckout(t, UNDO, files), 0, /^sale: drift undone/);
    assert.deepEqual(await live("sale"), applied);
    assertEnds(await inCheckout(t, ["diff", "--undo-drift"], files), 0, /^sale: no change\n$/);
  });

  test("is listed apart from the file's changes, and a conflict is still one", async (t) => {
    await inCheckout(t, ["apply"], { apart: { ratePerMinute: 60, title: "Old" } });
    await anteroom.patch("apart", { ratePerMinute: 6 });
    const titled = { apart: { ratePerMinute: 60, title: "New" } };
    const both = /^apart: changed\n {2}title: .*\napart: drift.*\n {2}ratePerMinute: 6 live, 60 by/;
    assertEnds(await inCheckout(t, ["diff"], titled), 1, both);
    assertEnds(await inCheckout(t, UNDO, { apart: { ratePerMinute: 90 } }), 1, /CONFLICT/);
    assertEnds(await inCheckout(t, UNDO, titled), 0);
    assert.partialDeepStrictEqual(await live("apart"), titled.apart);
  });

  for (const [id, filed, now] of [
    ["lowered", 500, 3],
    ["uncounted", 500, undefined],
    ["sold-out", undefined, 0],
  ]) {
    test(`of a stock that is ${id} is never undone`, async (t) => {
      const files = { [id]: { ratePerMinute: 60, stock: filed } };
      await inCheckout(t, ["apply"], files);
      await anteroom.patch(id, { stock: now ?? null, state: "paused" });
      assertEnds(await inCheckout(t, [...UNDO, "--overwrite"], files), 0, /stock: .*never undone/);
      const { stock, state } = await live(id);
      assert.deepEqual([stock, state], [now, "open"]);
      assertEnds(await inCheckout(t, ["diff", "--undo-drift"], files), 0);
    });
  }

  test("of a pool is undone too, and an event that was taken out goes back in", async (t) => {
    const pool = { ratePerMinute: 60, stock: 500, routes: ["/pay/*"] };
    const files = { "../pools/tour": pool, paris: { pool: "tour" } };
    await inCheckout(t, ["apply"], files);
    await anteroom.admin("PATCH", "/pools/tour", { json: { state: "off", routes: [], stock: 7 } });
    await anteroom.patch("paris", { pool: null, ratePerMinute: 5 });
    assertEnds(await inCheckout(t, ["diff"], files), 0, /^pool tour: drift.*^paris: drift/ms);
    assertEnds(await inCheckout(t, UNDO, files), 0);
    const { json } = await anteroom.admin("GET", "/pools/tour");
    assert.partialDeepStrictEqual(json, { ...pool, state: "open", stock: 7 });
    const paris = await live("paris");
    assert.deepEqual([paris.pool, paris.ratePerMinute], ["tour", undefined]);
  });

  test("takes in sections with secrets that were removed or added, and prints no secret", async (t) => {
    const invites = { secret: { env: "INVITE_SECRET" }, required: true };
    const run = (args) =>
      inCheckout(t, args, { club: { ratePerMinute: 1, invites } }, { INVITE_SECRET });
    await run(["apply"]);
    assertEnds(await run(["diff"]), 0, /^club: no change\n$/);
    await anteroom.patch("club", { invites: null, originAccess: { secret: INVITE_SECRET } });
    for (const { output } of [await run(["diff"]), await run(UNDO)]) {
      assert.match(output, /invites.secret: \(hidden\)\n {2}originAccess: /);
      assert.ok(!output.includes(INVITE_SECRET));
    }
    assert.equal((await live("club")).originAccess, undefined);
    const invite = await makeInvite("club", "member");
    assert.equal((await anteroom.visitor("club").tryJoin({ invite })).status, 200);
  });

  test("is seen after a PUT that has made the event forget its file", async (t) => {
    const files = { replaced: { ratePerMinute: 60 } };
    await inCheckout(t, ["apply"], files);
    await anteroom.admin("PUT", "/events/replaced", { json: { ratePerMinute: 60, state: "off" } });
    assertEnds(await inCheckout(t, ["diff"], files), 0, /state: "off" live/);
    assertEnds(await inCheckout(t, UNDO, files), 0);
    assert.equal((await live("replaced")).state, "open");
  });

  test("does not take in a pause that comes while it is being undone", async (t) => {
    const files = { race: { ratePerMinute: 60 } };
    await inCheckout(t, ["apply"], files);
    await anteroom.patch("race", { ratePerMinute: 6 });
    const isFirst = firstOf("PATCH");
    const before = (request) => isFirst(request) && anteroom.patch("race", { state: "paused" });
    const ANTEROOM_URL = await startProxy(t, anteroom, { before });
    assertEnds(await inCheckout(t, UNDO, files, { ANTEROOM_URL }), 1, /Stopped at race/);
    assert.equal((await live("race")).state, "paused");
  });
});
