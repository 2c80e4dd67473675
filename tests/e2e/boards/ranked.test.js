// Events ordered by a board: a member's place is their frozen rank, once.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { HOUR, INVITE_SECRET, STILL, createBoard, inSeconds } from "../../support/index.js";
import { assertProblem, eventually, makeInvite, sleep } from "../../support/index.js";
import { startAnteroom, startSite } from "../../support/index.js";
import { assertInLine, untilAdmitted } from "../../support/sale.js";

const { anteroom } = await startSite();

const RANKED = { ...STILL, order: "ranked", invites: { secret: INVITE_SECRET } };

/** An event and a board of one id, on which m1, m2 and so on have these `scores`. */
async function rankedEvent(id, { scores = [50, 40, 30, 20, 10], host = anteroom, ...settings }) {
  const board = await createBoard(host, id);
  await board.import(["member,score", ...scores.map((it, i) => `m${i + 1},${it}`)].join("\n"));
  await host.createEvent(id, { ...RANKED, board: id, opensAt: inSeconds(HOUR), ...settings });

  /** Joins in a new browser. While the copy is being taken, that may have to be tried again. */
  async function join(member) {
    const visitor = host.visitor(id);
    const body = member && { invite: await makeInvite(id, member) };
    await eventually(() => visitor.join(body));
    return visitor;
  }

  return {
    board,
    join,
    positionOf: async (member) => (await join(member)).standing.position,
    rankOf: async (member) => (await host.subject(id, member)).rank,
  };
}

/** Settings under which places are fixed already, and the door is still shut. */
const fixed = () => ({ drawAt: inSeconds(-1) });

describe("a ranked event", { concurrency: true }, () => {
  test("lets in the best of those who came, and counts only them", async () => {
    const scores = Array.from({ length: 10 }, (_, index) => 100 - index);
    const { join } = await rankedEvent("absent", { scores, poll: { minMs: 200, maxMs: 400 } });
    const came = [undefined, "m9", "m6", "m4", "m2"];
    const admitted = [];
    const waits = [];
    for (const member of came) {
      const visitor = await join(member);
      const wait = visitor.pollUntil(({ status }) => !status.includes("QUEUE"));
      waits.push(wait.then(({ status }) => status === "ADMITTED" && admitted.push(member)));
    }
    await anteroom.patch("absent", { opensAt: inSeconds(0) });
    await anteroom.admit("absent", { count: 2 });
    await eventually(() => admitted.length === 2);
    const counts = { joined: 5, admitted: 2, waiting: 3, missed: 0 };
    assert.partialDeepStrictEqual(await anteroom.stats("absent"), counts);

    // The best member was passed over a moment ago, and so goes first.
    const late = await join("m1");
    await late.poll();
    await anteroom.admit("absent", { count: 1 });
    await late.untilAdmitted();
    await anteroom.patch("absent", { state: "closed" });
    await Promise.all(waits);
    assert.deepEqual(admitted.toSorted(), ["m2", "m4"]);
  });

  test("places members by rank whatever the order of joining, and others behind them", async () => {
    const { join } = await rankedEvent("order", {});
    const visitors = [];
    for (const member of ["stranger", "m5", undefined, "m2"]) visitors.push(await join(member));
    for (const { standing } of visitors) {
      assert.deepEqual([standing.status, standing.position], ["PREQUEUE", undefined]);
    }
    await anteroom.patch("order", { drawAt: inSeconds(0) });
    visitors.push(await join("m1"));
    await eventually(async () => {
      const standings = await Promise.all(visitors.map((visitor) => visitor.poll()));
      assert.deepEqual(
        standings.map(({ position }) => position),
        [6, 5, 7, 2, 1],
      );
    });
    assert.equal((await anteroom.summary("order")).order, "ranked");
  });

  test("freezes the ranks at preQueueAt, while the board goes on", async () => {
    const { board, join, rankOf } = await rankedEvent("frozen", { preQueueAt: inSeconds(600) });
    await board.write({ member: "m5", set: 45 });
    const { preQueueAt } = await anteroom.patch("frozen", { preQueueAt: inSeconds(0.3) });
    await sleep(Date.parse(preQueueAt) + 10 - Date.now());
    assert.equal((await board.write({ member: "m4", set: 99 })).rank, 1);
    await board.write({ member: "newcomer", set: 98 });
    await board.remove("m1");

    await eventually(async () => (await join("m2")).standing.status === "PREQUEUE");
    const ranks = await Promise.all(["m1", "m5", "m2", "m3", "m4"].map(rankOf));
    assert.deepEqual(ranks, [1, 2, 3, 4, 5]);
    await join("newcomer");
    assert.equal(await rankOf("newcomer"), null);
  });

  test("gives a rank one place in any browser, and one turn", async () => {
    const { join, positionOf } = await rankedEvent("once", { scores: [3, 2, 1], ...fixed() });
    const [third, second, first] = [await join("m3"), await join("m2"), await join("m1")];
    assert.equal(await positionOf("m2"), 2);
    await anteroom.patch("once", { opensAt: inSeconds(0) });
    await anteroom.admit("once", { count: 1 });
    await untilAdmitted(first);
    await first.leave();

    await assertInLine([second, third, await join("m1")]);
  });

  test("with ties drawn, shuffles equal scores among themselves only", async () => {
    const scores = [9, ...Array(20).fill(5), 1];
    const { positionOf, rankOf } = await rankedEvent("drawn", { scores, ties: "draw", ...fixed() });
    const position = await positionOf("m2");
    const inRowOrder = scores.map((_, index) => index + 1);
    const ranks = await Promise.all(inRowOrder.map((row) => rankOf(`m${row}`)));
    assert.deepEqual([ranks[0], ranks[1], ranks.at(-1)], [1, position, 22]);
    assert.notDeepEqual(ranks, inRowOrder);
    assert.deepEqual(
      ranks.toSorted((a, b) => a - b),
      inRowOrder,
    );
  });

  test("is refused without what it needs, by name", async () => {
    await createBoard(anteroom, "empty");
    await (await createBoard(anteroom, "filled")).write({ member: "m1", set: 1 });
    const complete = { ...RANKED, board: "filled", opensAt: inSeconds(HOUR) };
    for (const [name, changes] of [
      ["board", { board: undefined }],
      ["board", { board: "nothing" }],
      ["board", { board: "empty" }],
      ["board", { order: "fifo" }],
      ["invites", { invites: undefined }],
      ["opensAt", { opensAt: undefined }],
      ["ties", { ties: "coin" }],
    ]) {
      const json = { ...complete, ...changes };
      const response = await anteroom.admin("PUT", "/events/refused", { json });
      assertProblem(response, 422, "invalid_settings");
      assert.ok(response.json.detail.includes(name), response.json.detail);
    }
    assertProblem(await anteroom.admin("GET", "/events/refused"), 404, "unknown_event");
  });

  test("cannot be ordered in another way once anyone has joined", async () => {
    const { join } = await rankedEvent("final", {});
    await (await createBoard(anteroom, "another")).write({ member: "m1", set: 1 });
    await join("m1");
    for (const json of [{ order: "fifo", board: null }, { board: "another" }, { ties: "draw" }]) {
      assertProblem(await anteroom.admin("PATCH", "/events/final", { json }), 409, "would_reorder");
    }
  });

  test("needs its board until it has taken the copy, and no longer", async () => {
    const { board, positionOf } = await rankedEvent("copied", { preQueueAt: inSeconds(600) });
    assertProblem(await board.admin("DELETE"), 409, "board_in_use");
    await anteroom.patch("copied", { preQueueAt: inSeconds(-1), drawAt: inSeconds(0) });
    await eventually(async () => (await board.admin("DELETE")).status === 204);

    await anteroom.patch("copied", { title: "Still ranked" });
    await eventually(async () => (await positionOf("m4")) === 4);
    assertProblem(await anteroom.admin("POST", "/events/copied/reset"), 422, "invalid_settings");
  });

  test("keeps its copy through a restart, and takes a new one on a reset", async (t) => {
    const host = await startAnteroom();
    t.after(host.stop);
    const { board, join, positionOf } = await rankedEvent("kept", { host, ...fixed() });
    const early = await join("m3");
    await board.write({ member: "m5", set: 99 });
    await host.restart();
    assert.deepEqual([(await early.poll()).position, await positionOf("m5")], [3, 5]);

    await host.reset("kept");
    await eventually(async () => (await early.poll()).status === "EXPIRED");
    assert.deepEqual([await positionOf("m5"), await positionOf("m3")], [1, 4]);
  });
});
