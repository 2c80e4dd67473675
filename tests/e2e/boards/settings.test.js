// Making, changing, ending and deleting a board. Who may do what is in ops/credentials.test.js.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { API, HOUR, INVITE_SECRET, createBoard, inSeconds } from "../../support/index.js";
import { assertProblem, eventually, sleep, startSite } from "../../support/index.js";

const { anteroom } = await startSite();

test("a board has defaults, and is listed by its id", async () => {
  const made = (await anteroom.admin("PUT", "/boards/plain", { json: {} })).json;
  const defaults = { id: "plain", top: 10, writesPerMinute: 30_000, expectedViewers: 10_000 };
  assert.partialDeepStrictEqual(made, defaults);
  assert.deepEqual((await anteroom.admin("GET", "/boards/plain")).json, made);
  assert.partialDeepStrictEqual((await anteroom.admin("GET", "/boards")).json.boards, [made]);
});

test("a patch changes what it names, and keeps the rest and the scores", async () => {
  const board = await createBoard(anteroom, "patched", { title: "Spring", top: 3 });
  await board.write({ member: "a", set: 5 });
  const patched = await board.patch({ top: null, writesPerMinute: 600 });
  assert.partialDeepStrictEqual(patched, { title: "Spring", top: 10, writesPerMinute: 600 });
  assert.equal((await board.member("a")).score, 5);
});

test("secrets are never returned, and stay when left out of their section", async () => {
  const secret = randomUUID();
  const board = await createBoard(anteroom, "secret", { originAccess: { secret } });
  const replaced = await board.admin("PUT", "", { json: { invites: {}, originAccess: {} } });
  const answers = [replaced, await board.admin("GET"), await anteroom.admin("GET", "/boards")];
  for (const { status, text } of answers) {
    assert.equal(status, 200, text);
    assert.ok(!text.includes(secret) && !text.includes(INVITE_SECRET));
  }
  await board.write({ member: "a", set: 5 }, { Authorization: `Bearer ${secret}` });
  assert.equal((await board.view("a")).me.score, 5);
});

test("bad settings are refused by name, and make no board", async () => {
  for (const [name, value] of [
    ["title", "x".repeat(201)],
    ["top", 0],
    ["top", 101],
    ["endsAt", "tomorrow"],
    ["invites", { secret: "short" }],
    ["originAccess", { secret: "short" }],
    ["writesPerMinute", 0],
    ["expectedViewers", 150_001],
    ["colour", "red"],
  ]) {
    const response = await anteroom.admin("PUT", "/boards/bad", { json: { [name]: value } });
    assertProblem(response, 422, "invalid_settings");
    assert.ok(response.json.detail.includes(name), response.json.detail);
  }
  assertProblem(await anteroom.admin("GET", "/boards/bad"), 404, "unknown_board");
  assertProblem(await anteroom.admin("PUT", "/boards/Not_An_Id", { json: {} }), 400);
});

test("an unknown board is a 404 on every route, and makes no object", async () => {
  await (await createBoard(anteroom, "known")).write({ member: "a", set: 1 });
  const objects = () =>
    readdirSync(join(anteroom.state, "objects/Board")).filter((name) => name.endsWith(".sqlite"));
  const before = objects();
  for (const [method, route, json] of [
    ["PATCH", "", {}],
    ["DELETE", ""],
    ["GET", "/stats"],
    ["GET", "/scores"],
    ["POST", "/scores", { member: "a", add: 1 }],
    ["GET", "/members/a"],
    ["DELETE", "/members/a"],
  ]) {
    const response = await anteroom.admin(method, `/boards/nothing${route}`, { json });
    assertProblem(response, 404, "unknown_board");
  }
  for (const route of ["", "/socket", "/page"]) {
    assertProblem(await anteroom.request(`${API}/boards/nothing${route}`), 404, "unknown_board");
  }
  assert.deepEqual(objects(), before);
});

test("at endsAt a board becomes an archive: it can be read, exported and deleted", async () => {
  const board = await createBoard(anteroom, "archive", { endsAt: inSeconds(HOUR) });
  const retry = () => board.write({ member: "a", add: 5 }, { "Idempotency-Key": "last" });
  const last = await retry();
  const { endsAt } = await board.patch({ endsAt: inSeconds(0.2) });
  await sleep(Date.parse(endsAt) + 10 - Date.now());

  for (const response of [
    await board.tryWrite({ member: "a", add: 1 }),
    await board.tryImport("member,score\nb,1\n"),
    await board.admin("DELETE", "/members/a"),
    await board.admin("PATCH", "", { json: { endsAt: inSeconds(HOUR) } }),
    await board.admin("PATCH", "", { json: { endsAt: null } }),
  ]) {
    assertProblem(response, 409, "board_ended");
  }
  assert.deepEqual(await retry(), last);
  assert.partialDeepStrictEqual(await board.stats(), { ended: true, members: 1 });
  assert.partialDeepStrictEqual(await board.view(), { ended: true, top: [{ score: 5 }] });
  assert.match(await board.export(), /^1,a,,5\r$/m);
  assert.equal((await board.admin("DELETE")).status, 204);
});

test("a board made again under the same id is empty, and remembers no retry", async () => {
  const key = { "Idempotency-Key": "first" };
  const old = await createBoard(anteroom, "again");
  await old.write({ member: "a", add: 5 }, key);
  await old.view();
  assert.equal((await old.admin("DELETE")).status, 204);
  await eventually(async () => assertProblem(await anteroom.request(old.path), 404));

  const board = await createBoard(anteroom, "again");
  assert.deepEqual((await board.view()).top, []);
  assertProblem(await board.tryMember("a"), 404, "unknown_member");
  assert.equal((await board.write({ member: "a", add: 2 }, key)).score, 2);
});
