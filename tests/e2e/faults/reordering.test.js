// An event runs in the order that its settings name, even if a join races with a change of order.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { HOUR, INVITE_SECRET, STILL, assertProblem, createBoard } from "../../support/index.js";
import { eventually, inSeconds, makeInvite, startAnteroom } from "../../support/index.js";
import { assertInLine } from "../../support/sale.js";
import { wrappedWorker } from "../../support/workers/wrapped.js";

const EVENT = "sale";

describe("a join between the check of a change to ranked and its arrival", () => {
  for (const [how, fault] of [
    ["is delayed", "hangsOnSettings"],
    ["fails at first", "errorsOnSettings"],
  ]) {
    test(`leaves the event ranked or the change refused, if it ${how}`, async (t) => {
      const worker = wrappedWorker("faulty-worker.js");
      const anteroom = await startAnteroom({ worker, env: { FAULTS: "{}" } });
      t.after(anteroom.stop);
      const inject = (json) => anteroom.request("/_faults", { method: "PUT", json });
      const board = await createBoard(anteroom, "league");
      await board.import("member,score\nbest,2\nworst,1");
      const invites = { secret: INVITE_SECRET };
      await anteroom.createEvent(EVENT, { ...STILL, invites, opensAt: inSeconds(HOUR) });
      const [best, worst] = [anteroom.visitor(EVENT), anteroom.visitor(EVENT)];
      const as = async (member) => ({ invite: await makeInvite(EVENT, member) });

      await inject({ Room: fault });
      const json = { order: "ranked", board: "league" };
      let isAnswered = false;
      const pending = anteroom.admin("PATCH", `/events/${EVENT}`, { json });
      pending.then(() => (isAnswered = true), assert.ifError);
      await eventually(
        async () => isAnswered || (await anteroom.request("/_faults")).json.hanging > 0,
        { intervalMs: 10 },
      );
      const racing = await worst.tryJoin(await as("worst"));
      if (racing.status !== 200) assertProblem(racing, 503);
      await inject({});
      const change = await pending;

      await eventually(async () => worst.join(await as("worst")));
      await eventually(async () => best.join(await as("best")));
      const { order } = await eventually(() => anteroom.patch(EVENT, { drawAt: inSeconds(0) }));
      // After a 503 the operator cannot know which it is, but the settings must still be true.
      const allowed = { 200: ["ranked"], 202: ["ranked"], 409: ["fifo"], 503: ["ranked", "fifo"] };
      assert.ok(allowed[change.status]?.includes(order), `${order} after ${change.text}`);
      if (change.status === 409) assertProblem(change, 409, "would_reorder");
      await assertInLine(order === "ranked" ? [best, worst] : [worst, best]);
    });
  }
});
