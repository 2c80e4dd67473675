// What a Room keeps in its SQLite file, as seen while the runtime is stopped.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { describe, test } from "node:test";
import { assertProblem, eventually } from "../../support/index.js";
import { EVENT, startSale, untilAdmitted } from "../../support/sale.js";

/** Stops the runtime, runs one statement on the only Room's file, and starts it again. */
async function query(anteroom, statement) {
  await anteroom.kill();
  const folder = join(anteroom.state, "objects", "Room");
  const file = readdirSync(folder).find((name) => /^[0-9a-f]{64}\.sqlite$/.test(name));
  const database = new DatabaseSync(join(folder, file));
  const rows = database.prepare(statement).all();
  database.close();
  await anteroom.restart();
  return rows;
}

describe("a stored Room", { concurrency: true }, () => {
  test("with a newer schema is refused and left untouched, until it can be read", async (t) => {
    const { anteroom, ...sale } = await startSale(t);
    const everything = "SELECT * FROM schema, records";
    await query(anteroom, "UPDATE schema SET version = version + 1");
    const before = await query(anteroom, everything);

    const stats = await anteroom.admin("GET", `/events/${EVENT}/stats`);
    assertProblem(stats, 503, "misconfigured");
    assert.match(stats.json.detail, /schema \d+, from a newer Anteroom/);
    assertProblem(await anteroom.visitor(EVENT).call("POST", "join"), 503);
    const json = { title: "Changed" };
    assert.equal((await anteroom.admin("PATCH", `/events/${EVENT}`, { json })).status, 202);
    assert.deepEqual(await query(anteroom, everything), before);

    await query(anteroom, "UPDATE schema SET version = version - 1");
    await sale.assertQueueIntact();
  });

  test("keeps no row for an ended session, whose ticket stays spent", async (t) => {
    const { anteroom, shopper, waiters } = await startSale(t, { waiting: 2 });
    const [leaver, idler] = waiters;
    const places = async () =>
      (await query(anteroom, "SELECT key FROM records WHERE key LIKE 'place/%'")).length;
    assert.equal(await places(), 1);

    await anteroom.patch(EVENT, { sessionSeconds: 3 });
    await anteroom.admit(EVENT, { count: 2 });
    await untilAdmitted(leaver);
    await leaver.leave();
    await untilAdmitted(idler);

    await eventually(
      async () => {
        await anteroom.stats(EVENT);
        assert.equal(await places(), 1);
      },
      { intervalMs: 2000 },
    );
    await anteroom.admit(EVENT, { count: 2 });
    for (const visitor of waiters) {
      const standing = await visitor.poll();
      assert.partialDeepStrictEqual(standing, { status: "EXPIRED", reason: "sessionEnded" });
    }
    assert.equal((await shopper.renew()).status, "ADMITTED");
  });
});
