// Erasure and jurisdictions, as the objects' SQLite files show them.

import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../../../scripts/lib/project.js";
import {
  INVITE_SECRET,
  STILL,
  assertProblem,
  createBoard,
  inSeconds,
  makeInvite,
  startAnteroom,
} from "../../support/index.js";
import { startReceiver } from "../../support/shop/receiver.js";
import { saveObjects } from "../../support/stored-objects.js";
import { auditLog } from "../../support/team.js";
import { wrappedWorker } from "../../support/workers/wrapped.js";

const [MARIA, NAME, CONTACT] = ["maria@example.eu", "Maria Example", "+49 30 901820"];

/** Stops the Worker, and resolves to the classes of the objects whose tables have any of the texts. */
async function classesWith(anteroom, ...texts) {
  await anteroom.kill();
  const folder = join(anteroom.state, `dump-${performance.now()}`);
  saveObjects(anteroom.state, folder, 0);
  const has = (file) =>
    texts.some((text) => readFileSync(join(folder, file), "utf8").includes(text));
  return [...new Set(globSync("*/*.sql", { cwd: folder }).filter(has).map(dirname))].sort();
}

test("after an erasure, no object's storage has the member's id, name or contact", async (t) => {
  const anteroom = await startAnteroom();
  t.after(anteroom.stop);
  const { webhook } = await startReceiver(t);
  const invites = { secret: INVITE_SECRET };
  const board = await createBoard(anteroom, "club");
  await board.write({ member: MARIA, name: NAME, set: 9 });
  await board.write({ member: "ann", set: 1 });
  await anteroom.createEvent("sale", {
    ...STILL,
    invites,
    webhook,
    order: "ranked",
    board: "club",
    opensAt: inSeconds(3600),
  });
  const maria = anteroom.visitor("sale");
  await maria.join({ invite: await makeInvite("sale", MARIA) });
  await maria.call("POST", "notify", { json: { contact: CONTACT } });
  await anteroom.createEvent("gone", { invites });
  await anteroom.block("gone", MARIA);
  await anteroom.admin("DELETE", "/events/gone");
  assert.deepEqual(await classesWith(anteroom, MARIA, NAME, CONTACT), [
    "Board",
    "Directory",
    "Notifier",
    "Room",
  ]);

  await anteroom.restart();
  assert.equal(
    (await anteroom.admin("DELETE", `/subjects/${encodeURIComponent(MARIA)}`)).status,
    204,
  );
  assert.partialDeepStrictEqual(await auditLog(anteroom), [
    { action: "block", event: "gone", target: "(erased)" },
    { action: "erase", actor: "ADMIN_TOKEN" },
  ]);
  assert.equal((await anteroom.subject("sale", "ann")).rank, 2);
  assert.deepEqual(await classesWith(anteroom, MARIA, NAME, CONTACT), []);
});

test("JURISDICTION holds on a new deployment, and is refused by name on one that has data", async (t) => {
  const worker = wrappedWorker("jurisdiction-worker.js");
  const [fresh, used] = [
    await startAnteroom({ worker, env: { JURISDICTION: "eu" } }),
    await startAnteroom({ worker }),
  ];
  t.after(() => Promise.all([fresh.stop(), used.stop()]));
  const { version } = JSON.parse(readFileSync(join(ROOT, "package.json")));
  assert.partialDeepStrictEqual((await fresh.admin("GET", "/me")).json, {
    jurisdiction: "eu",
    version,
  });

  for (const [anteroom, other] of [
    [fresh, ""],
    [used, "eu"],
  ]) {
    const own = anteroom.env.JURISDICTION;
    await anteroom.createEvent("sale", STILL);
    await anteroom.queue("sale", 2);
    await anteroom.restart({ JURISDICTION: other });
    const refusal = await anteroom.admin("GET", "/events");
    assertProblem(refusal, 503, "misconfigured");
    assert.match(refusal.json.detail, /^JURISDICTION is .* Nothing is lost/);
    await anteroom.restart({ JURISDICTION: own });
    assert.equal((await anteroom.stats("sale")).joined, 2);
  }
});
