// Every action is in the audit log with who did it, whatever happens to the event or to the runtime.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import { decodeJwt } from "jose";
import { STILL, createBoard, eventually, startSite } from "../../support/index.js";
import { startReceiver } from "../../support/shop/receiver.js";
import { EVENT, startSale } from "../../support/sale.js";
import { addColleague, auditLog, withToken } from "../../support/team.js";

const { anteroom } = await startSite();
const desk = await addColleague(anteroom, { name: "desk", role: "operator" });
const deeds = (entries) => entries.map(({ actor, action }) => `${actor} ${action}`);

test("each action has its entry at once, and they outlive a reset and a deletion", async (t) => {
  const [secret, { webhook }] = [randomUUID(), await startReceiver(t)];
  await anteroom.createEvent("gig", { originAccess: { secret }, webhook });
  const { sid } = decodeJwt((await anteroom.visitor("gig").enter()).token);
  const act = (method, route, json, headers) => desk(method, `/events/gig${route}`, json, headers);
  await act("PATCH", "", { state: "paused" });
  await act("PATCH", "", { state: "open" });
  await act("PATCH", "", { state: "misspelt" });
  for (let tries = 0; tries < 2; tries++)
    await act("POST", "/admit", { count: 10 }, { "Idempotency-Key": "one" });
  await act("POST", `/sessions/${sid}/hold`, { seconds: 900 });
  for (let tries = 0; tries < 2; tries++) await act("POST", `/sessions/${sid}/release`);
  await act("POST", "/subjects/=cmd;x/block");
  await act("POST", "/passes");
  await act("POST", "/deliveries/test");
  const entries = await auditLog(anteroom, "event=gig&limit=4");
  const actions = ["patch", "patch", "admit", "hold", "release", "block", "pass", "testDelivery"];
  assert.deepEqual(deeds(entries), ["ADMIN_TOKEN put", ...actions.map((it) => `desk ${it}`)]);
  assert.partialDeepStrictEqual(entries, [
    { event: "gig", changes: { state: { before: "open", after: "paused" } } },
    { changes: { available: { before: 0, after: 10 } } },
    { target: sid, changes: { live: { before: true, after: false } } },
  ]);

  const origin = withToken(anteroom, secret);
  for (const [method, route] of [
    ["POST", "/reset"],
    ["DELETE", ""],
  ]) {
    await origin("POST", "/events/gig/admit", { count: 1 });
    await act(method, route);
  }
  const ending = deeds(await auditLog(anteroom, "event=gig")).slice(entries.length);
  assert.deepEqual(ending, ["origin admit", "desk reset", "origin admit", "desk delete"]);

  const { text } = await anteroom.admin("GET", "/audit?event=gig&format=csv");
  assert.match(text, /^time,actor,action,event,board,target,changes,pool\r\n/);
  assert.ok(text.includes(",'=cmd;x,blocked: false -> true"));
  assert.ok(!text.includes(secret) && !text.includes(webhook.secret));
});

test("a board's entries name the member and both scores", async () => {
  const board = await createBoard(anteroom, "club");
  await board.import("member,score\nm1,5\n");
  await desk("POST", "/boards/club/scores", { member: "m1", add: 900 });
  await desk("DELETE", "/boards/club/members/m1");
  assert.partialDeepStrictEqual(await auditLog(anteroom, "board=club"), [
    { action: "put" },
    { action: "import", changes: { members: { before: 0, after: 1 } } },
    { actor: "desk", board: "club", target: "m1", changes: { score: { before: 5, after: 905 } } },
    { action: "removeMember", changes: { score: { before: 905, after: null } } },
  ]);
});

test("kill -9 during a run of edits leaves the settings and the log in agreement", async () => {
  await anteroom.createEvent("busy", { ...STILL, stock: 1 });
  let [sent, isDone] = [1, false];
  const keepDoing = async (action) => {
    while (!isDone) await eventually(action, { intervalMs: 10 });
  };
  const crash = async () => {
    for (const mark of [40, 90, 140]) {
      await eventually(() => sent >= mark, { intervalMs: 1 });
      await anteroom.restart();
    }
    isDone = true;
  };
  const [edit, admit] = [
    () => anteroom.patch("busy", { stock: ++sent }),
    () => anteroom.admit("busy", { count: 1 }),
  ];
  await Promise.all([crash(), ...[edit, edit, edit, admit, admit].map(keepDoing)]);

  const truth = {
    stock: (await anteroom.admin("GET", "/events/busy")).json.stock,
    available: (await anteroom.stats("busy")).available,
  };
  await eventually(async () => {
    const entries = await auditLog(anteroom, "event=busy&limit=1000");
    for (const [name, value] of Object.entries(truth)) {
      const steps = entries.flatMap(({ changes }) => changes[name] ?? []);
      assert.ok(steps.length > 10);
      assert.deepEqual(
        steps.slice(1).map((it) => it.before),
        steps.slice(0, -1).map((it) => it.after),
      );
      assert.equal(steps.at(-1).after, value);
    }
  });
});

test("an action while the Directory is down takes effect, and its entry follows", async (t) => {
  const sale = await startSale(t, { waiting: 0 });
  await sale.inject({ Directory: "errors" });
  assert.equal((await sale.anteroom.admit(EVENT, { count: 7 })).available, 7);
  await sale.restartWith({});
  await eventually(async () =>
    assert.equal((await auditLog(sale.anteroom)).at(-1).changes.available.after, 7),
  );
});
