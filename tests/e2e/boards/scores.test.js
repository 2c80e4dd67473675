// Writing scores one at a time: each write is one step, and counts once.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertProblem, createBoard, startSite } from "../../support/index.js";

const { anteroom } = await startSite();

const ranksOf = (board, members) =>
  Promise.all(members.map(async (member) => (await board.member(member)).rank));

test("a write answers with the score, the rank and the next revision", async () => {
  const board = await createBoard(anteroom, "steps");
  const { revision } = await board.stats();
  const answers = [
    await board.write({ member: "a", add: 10 }),
    await board.write({ member: "b", set: -4 }),
    await board.write({ member: "b", add: 15 }),
  ];
  assert.deepEqual(answers, [
    { score: 10, rank: 1, revision: revision + 1 },
    { score: -4, rank: 2, revision: revision + 2 },
    { score: 11, rank: 1, revision: revision + 3 },
  ]);
  assert.deepEqual(await board.member("a"), { score: 10, rank: 2, name: null });
});

test("of 100 adds at once, each sees the score and rank of its own step", async () => {
  const board = await createBoard(anteroom, "rush");
  const { revision } = await board.write({ member: "rival", set: 50 });
  const adds = Array.from({ length: 100 }, () => board.write({ member: "a", add: 1 }));
  const answers = (await Promise.all(adds)).toSorted((a, b) => a.score - b.score);
  const step = (score) => ({ score, rank: score > 50 ? 1 : 2, revision: revision + score });
  assert.deepEqual(
    answers,
    adds.map((_, index) => step(index + 1)),
  );
});

test("a retried add counts once and gets its first answer, also after a restart", async () => {
  const board = await createBoard(anteroom, "retries");
  const key = { "Idempotency-Key": "match-17" };
  const retry = () => board.write({ member: "a", add: 5 }, key);
  const [first, ...others] = await Promise.all(Array.from({ length: 10 }, retry));
  await board.write({ member: "b", set: 9 });
  await anteroom.restart();

  for (const answer of [...others, await retry()]) assert.deepEqual(answer, first);
  assertProblem(await board.tryWrite({ member: "a", add: 6 }, key), 422, "idempotency_key_reused");
  assert.partialDeepStrictEqual(await board.member("a"), { score: 5, rank: 2 });
});

test("a tie goes to whoever got there first, and only a new score loses that", async () => {
  const board = await createBoard(anteroom, "ties");
  for (const member of ["c", "a", "b"]) await board.write({ member, set: 7 });
  await board.write({ member: "c", set: 7 });
  await board.write({ member: "c", add: 0, name: "Renamed" });
  assert.deepEqual(await ranksOf(board, ["c", "a", "b"]), [1, 2, 3]);

  await board.write({ member: "c", add: 1 });
  await board.write({ member: "c", add: -1 });
  assert.deepEqual(await ranksOf(board, ["a", "b", "c"]), [1, 2, 3]);
});

test("a name stays until it is replaced or cleared", async () => {
  const board = await createBoard(anteroom, "names");
  const nameAfter = async (fields) => {
    await board.write({ member: "m/1 é", add: 1, ...fields });
    return (await board.member("m/1 é")).name;
  };
  assert.equal(await nameAfter({ name: "<b>여우</b> 🦊" }), "<b>여우</b> 🦊");
  assert.equal(await nameAfter({}), "<b>여우</b> 🦊");
  assert.equal(await nameAfter({ name: "" }), null);
});

test("removing a member moves those below up, and is safe to repeat", async () => {
  const board = await createBoard(anteroom, "removal");
  await board.import("member,score\na,3\nb,2\nc,1\n");
  await board.remove("b");
  await board.remove("b");
  assertProblem(await board.tryMember("b"), 404, "unknown_member");
  assert.deepEqual(await ranksOf(board, ["a", "c"]), [1, 2]);
  assert.equal((await board.write({ member: "b", add: 1 })).score, 1);
});

test("a bad write is refused by the name of its field, and changes nothing", async () => {
  const board = await createBoard(anteroom, "bad");
  const member = "a";
  const { score, revision } = await board.write({ member, set: Number.MAX_SAFE_INTEGER });
  assert.equal(score, Number.MAX_SAFE_INTEGER);
  for (const [field, json] of [
    ["member", { add: 1 }],
    ["member", { member: "", add: 1 }],
    ["member", { member: 7, add: 1 }],
    ["member", { member: "é".repeat(129), add: 1 }],
    ["member", { member: "a\nb", add: 1 }],
    ["name", { member, name: "x".repeat(101), set: 1 }],
    ["name", { member, name: "a\0", set: 1 }],
    ["add", { member }],
    ["add", { member, add: -1, set: 1 }],
    ["add", { member, add: "1" }],
    ["add", { member, add: 1 }],
    ["set", { member, set: 1.5 }],
    ["set", { member, set: -(2 ** 53) }],
    ["points", { member, set: 1, points: 1 }],
  ]) {
    const response = await board.tryWrite(json);
    assertProblem(response, 400, "invalid_request");
    assert.ok(response.json.detail.includes(field), `${field}: ${response.json.detail}`);
  }
  assert.partialDeepStrictEqual(await board.stats(), { members: 1, revision });
});

test("writes over the rate are told when to come back, and do not count", async () => {
  const board = await createBoard(anteroom, "limited", { writesPerMinute: 1 });
  for (let sent = 0; sent < 5; sent++) await board.write({ member: "a", add: 1 });
  const refused = await board.tryWrite({ member: "a", add: 1 });
  assertProblem(refused, 429, "too_many_writes");
  const seconds = Number(refused.headers["retry-after"]);
  assert.ok(seconds >= 1 && seconds <= 60, `Retry-After: ${seconds}`);
  assert.equal((await board.member("a")).score, 5);
});
