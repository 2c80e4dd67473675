// What anyone may read of a board over plain HTTP, and what an invite adds.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertProblem, createBoard, startSite } from "../../support/index.js";

const { anteroom } = await startSite();
const board = await createBoard(anteroom, "league", { title: "League", top: 2 });
const { revision } = await board.import("member,name,score\na,Otters,30\nb,,20\nc,Herons,10\n");

const read = (headers) => anteroom.request(board.path, { headers });

test("anyone, from any site, sees the top and no member's id", async () => {
  const { json, headers } = await read({ Origin: "https://fans.example" });
  const top = [
    { rank: 1, name: "Otters", score: 30 },
    { rank: 2, name: null, score: 20 },
  ];
  assert.deepEqual(json, { revision, title: "League", endsAt: null, ended: false, top });
  assert.equal(headers["cache-control"], "public, max-age=1");
  assert.equal(headers["access-control-allow-origin"], "*");
  assert.equal(headers["access-control-allow-credentials"], undefined);
});

test("an invite, in the header or the cookie, adds the member's own row, uncached", async () => {
  const invite = await board.invite("c");
  for (const sent of [
    { "Anteroom-Invite": invite },
    { Cookie: `anteroom_invite_league=${invite}` },
  ]) {
    const { json, headers } = await read(sent);
    assert.deepEqual(json.me, { rank: 3, name: "Herons", score: 10 });
    assert.equal(headers["cache-control"], "no-store");
  }
  assert.equal((await board.view("stranger")).me, null);
});

test("another site may send an invite", async () => {
  const { status, headers } = await anteroom.request(board.path, {
    method: "OPTIONS",
    headers: {
      Origin: "https://fans.example",
      "Access-Control-Request-Method": "GET",
      "Access-Control-Request-Headers": "anteroom-invite",
    },
  });
  assert.deepEqual([status, headers["access-control-allow-origin"]], [204, "*"]);
  assert.match(headers["access-control-allow-headers"], /anteroom-invite/i);
});

test("a bad invite is refused in the header, and ignored in the cookie", async () => {
  for (const [claims, code] of [
    [{ secret: "another".repeat(5) }, "invalid_invite"],
    [{ aud: "another" }, "invalid_invite"],
    [{ exp: 1 }, "expired_invite"],
  ]) {
    const invite = await board.invite("c", claims);
    assertProblem(await read({ "Anteroom-Invite": invite }), 403, code);
    const { status, json } = await read({ Cookie: `anteroom_invite_league=${invite}` });
    assert.deepEqual([status, json.me], [200, undefined]);
  }
});

test("a board without invites takes none", async () => {
  const open = await createBoard(anteroom, "open", { invites: undefined });
  const headers = { "Anteroom-Invite": await open.invite("a") };
  assertProblem(await anteroom.request(open.path, { headers }), 403, "invalid_invite");
});

test("a read shows every write that was answered before it", async () => {
  const fresh = await createBoard(anteroom, "fresh");
  for (let round = 0; round < 5; round++) {
    const { score, revision } = await fresh.write({ member: "a", add: 1 });
    assert.partialDeepStrictEqual(await fresh.view(), { revision, top: [{ score }] });
  }
});

test("the page loads only its own files, and any site may frame it", async () => {
  const { status, headers } = await anteroom.request(`${board.path}/page`);
  assert.equal(status, 200);
  assert.match(headers["content-security-policy"], /^default-src 'none'; script-src 'self';/);
  assert.doesNotMatch(headers["content-security-policy"], /frame-ancestors/);
  assert.equal(headers["x-frame-options"], undefined);
});
