// A board over its WebSocket: a snapshot, then small updates without a gap.

import assert from "node:assert/strict";
import { once } from "node:events";
import { describe, test } from "node:test";
import { assertProblem, createBoard, eventually, inSeconds } from "../../support/index.js";
import { startAnteroom, startSite } from "../../support/index.js";
import { wrappedWorker } from "../../support/workers/wrapped.js";

const { anteroom } = await startSite();

const row = (rank, name, score) => ({ rank, name, score });
const secondsSince = (start) => (performance.now() - start) / 1000;

/** Four teams, of which the top two are shown, and one relay. */
async function league(id, host = anteroom) {
  const board = await createBoard(host, id, { top: 2, expectedViewers: 1 });
  await board.import("member,name,score\nid-a,A,40\nid-b,B,30\nid-c,C,20\nid-d,D,10\n");
  return board;
}

function assertGapless({ messages }) {
  assert.deepEqual(
    messages.map(({ type, revision }) => [type, revision]),
    messages.map((_, index) => [index ? "update" : "snapshot", messages[0].revision + index]),
  );
}

describe("a board's socket", { concurrency: true }, () => {
  test("is closed while the Board stays down, and loses no write to the outage", async (t) => {
    const worker = wrappedWorker("faulty-worker.js");
    const faulty = await startAnteroom({ worker, env: { FAULTS: "{}" } });
    t.after(faulty.stop);
    const inject = (json) => faulty.request("/_faults", { method: "PUT", json });
    const board = await league("outage", faulty);
    const viewer = await board.watch(t);
    const write = () => board.tryWrite({ member: "id-d", add: 25 }, { "Idempotency-Key": "k" });

    await inject({ Board: "losesReplies" });
    assertProblem(await write(), 503, "unavailable");
    await inject({ Board: "errors" });
    assert.equal((await board.admin("PATCH", "", { json: { title: "Back" } })).status, 202);
    assert.equal(await viewer.ended, 1012);

    await inject({});
    assert.equal((await write()).json.score, 35);
    const again = await eventually(() => board.watch(t, { query: "?resync=1" }));
    await again.until({ title: "Back", top: [row(1, "A", 40), row(2, "D", 35)] });
  });

  test("starts with a snapshot, then sends only the rows that differ", async (t) => {
    const board = await league("small");
    const { revision } = await board.stats();
    const viewer = await board.watch(t);
    await board.write({ member: "id-c", add: 15 });
    await viewer.until({ boardRevision: revision + 1 });

    const about = { title: null, endsAt: null, ended: false };
    const top = [row(1, "A", 40), row(2, "B", 30)];
    const next = revision + 1;
    assert.deepEqual(viewer.messages, [
      { type: "snapshot", revision, boardRevision: revision, ...about, top },
      { type: "update", revision: next, boardRevision: next, changes: [row(2, "C", 35)] },
    ]);
  });

  test("gathers a rush of writes into a few updates, with no gap and no id", async (t) => {
    const board = await league("rush");
    const viewers = [await board.watch(t), await board.watch(t, { member: "id-d" })];
    const start = performance.now();
    for (let turn = 0; turn < 80; turn++) {
      await board.write({ member: `id-${"abcd"[turn % 4]}`, add: turn });
    }
    const { top, me } = await board.view("id-d");
    await viewers[0].until({ top, me: undefined });
    await viewers[1].until({ top, me });
    for (const viewer of viewers) {
      assertGapless(viewer);
      assert.ok(viewer.messages.length <= 3 + 4 * secondsSince(start));
      assert.doesNotMatch(JSON.stringify(viewer.messages), /id-/);
    }
  });

  test("moves a viewer's own rank as others pass, and tells nobody else", async (t) => {
    const board = await league("own");
    const [member, onlooker] = [await board.watch(t, { member: "id-d" }), await board.watch(t)];
    assert.deepEqual(member.seen().me, row(4, "D", 10));
    await board.write({ member: "id-e", set: 15 });
    await member.until({ me: row(5, "D", 10) });
    await board.remove("id-c");
    await member.until({ me: row(4, "D", 10) });
    await board.import("member,score\nid-f,11\nid-g,12\nid-h,10\n");
    await member.until({ me: row(6, "D", 10) });

    const { revision } = await board.write({ member: "id-a", add: 1 });
    await onlooker.until({ boardRevision: revision });
    assert.equal(onlooker.messages.length, 2);
    assertGapless(onlooker);
  });

  test("follows a viewer onto the board and off it", async (t) => {
    const board = await createBoard(anteroom, "newcomer");
    const viewer = await board.watch(t, { member: "new" });
    assert.equal(viewer.seen().me, null);
    await board.write({ member: "new", name: "N", add: 1 });
    await viewer.until({ me: row(1, "N", 1), top: [row(1, "N", 1)] });
    await board.remove("new");
    await viewer.until({ me: null, top: [] });
    assert.equal(viewer.messages.at(-1).length, 0);
  });

  test("tells of new settings and of the end, and closes when the board is deleted", async (t) => {
    const board = await league("ending");
    const viewer = await board.watch(t);
    await board.patch({ title: "Final", top: 1, endsAt: inSeconds(0.5) });
    await viewer.until({ title: "Final", top: [row(1, "A", 40)], ended: true });
    assertGapless(viewer);
    await board.admin("DELETE");
    assert.equal(await viewer.ended, 1012);
  });

  test("costs the Board no more calls for 150 viewers than its relay's four a second", async (t) => {
    const board = await league("crowd");
    const watch = (_, index) => board.watch(t, { member: `id-${"cd"[index % 2]}` });
    const viewers = await Promise.all(Array.from({ length: 150 }, watch));
    const start = performance.now();
    const before = await board.stats();
    for (const member of ["id-x", "id-y", "id-z"]) {
      const { revision } = await board.write({ member, set: 25 });
      for (const viewer of viewers) await viewer.until({ boardRevision: revision });
    }
    const calls = (await board.stats()).boardCalls - before.boardCalls;
    // The test's own writes and stats are calls too.
    assert.ok(calls <= 8 + 4 * secondsSince(start), `${calls} calls`);
    assert.deepEqual([viewers[0].seen().me.rank, viewers[1].seen().me.rank], [6, 7]);
  });

  test("takes an invite from the header anywhere, and from the cookie on its own site", async (t) => {
    const board = await league("invited");
    const invite = await board.invite("id-c");
    const rankWith = async (headers) => (await board.watch(t, { headers })).seen().me?.rank;
    const [Cookie, Origin] = [`anteroom_invite_invited=${invite}`, "https://fans.example"];
    assert.equal(await rankWith({ "Anteroom-Invite": invite, Origin }), 3);
    assert.equal(await rankWith({ Cookie, Origin: anteroom.url }), 3);
    assert.equal(await rankWith({ Cookie, Origin }), undefined);
    await assert.rejects(rankWith({ "Anteroom-Invite": `${invite}x` }), { code: "invalid_invite" });
  });

  test("needs an upgrade, answers ping, and closes on any other message", async (t) => {
    const board = await league("talk");
    assertProblem(await anteroom.request(`${board.path}/socket`), 426, "upgrade_required");
    const { socket, ended } = await board.watch(t);
    socket.send("ping");
    const [answer] = await once(socket, "message");
    assert.equal(String(answer), "pong");
    socket.send(JSON.stringify({ member: "id-d", add: 100 }));
    assert.equal(await ended, 1003);
    assert.equal((await board.member("id-d")).score, 10);
  });
});
