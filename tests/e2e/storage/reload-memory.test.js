// Wasm never gives memory back, so loading a Room must take little more than the Room itself.

import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";
import { STILL, startAnteroom } from "../../support/index.js";
import { meteredWorker } from "../../support/workers/wrapped.js";

const SESSIONS = 250_000;

/** About what that many take in a Room that has been running. */
const MOST_MIB = 28;

/** Copies the first session's row, which is much quicker than admitting that many. */
function addSessions(state) {
  const [file] = globSync(join(state, "objects/Room/????????????*.sqlite"));
  const database = new DatabaseSync(file);
  database.exec(`
    WITH RECURSIVE places(place) AS (SELECT 2 UNION ALL SELECT place + 1 FROM places WHERE place < ${SESSIONS})
    INSERT INTO records SELECT 'place/' || place, value FROM places, records WHERE key = 'place/1'`);
  database.close();
}

test("a Room with 250,000 sessions is loaded in about the memory that it runs in", async (t) => {
  const anteroom = await startAnteroom({ worker: meteredWorker() });
  t.after(anteroom.stop);
  await anteroom.createEvent("sale", { ...STILL, ratePerMinute: 60 });
  await anteroom.visitor("sale").enter();
  await anteroom.kill();
  addSessions(anteroom.state);
  await anteroom.restart();

  assert.equal((await anteroom.stats("sale")).active, SESSIONS);
  const mebibytes = (await anteroom.request("/_wasm")).json.bytes / 2 ** 20;
  t.diagnostic(`${mebibytes} MiB`);
  assert.ok(mebibytes < MOST_MIB, `${mebibytes} MiB`);
});
