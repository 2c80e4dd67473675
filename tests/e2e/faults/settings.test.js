// An operator can change settings while the Room is down, and the Room catches up by itself.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertFromOrigin, assertProblem, eventually } from "../../support/index.js";
import { EVENT, GUARDED, assertInLine, startSale, untilAdmitted } from "../../support/sale.js";

async function patchUnconfirmed(anteroom, json) {
  const response = await anteroom.admin("PATCH", `/events/${EVENT}`, { json });
  assert.equal(response.status, 202, response.text);
}

describe("while the Room is down", { concurrency: true }, () => {
  for (const fault of ["errors", "hangs"]) {
    test(`and ${fault}, the gate can be turned off and on with no place lost`, async (t) => {
      const { anteroom, ...sale } = await startSale(t);
      await sale.inject({ Room: fault });

      await patchUnconfirmed(anteroom, { state: "off" });
      await eventually(async () => assertFromOrigin(await anteroom.request(GUARDED)));
      await patchUnconfirmed(anteroom, { state: "open" });
      await eventually(async () => assertProblem(await anteroom.request(GUARDED), 429));

      await sale.heal();
      await sale.assertQueueIntact();
    });
  }

  test("a new rate is stored, and reaches the Room unasked, even after a crash", async (t) => {
    const { anteroom, waiters, ...sale } = await startSale(t);
    await sale.inject({ Room: "errors" });
    await patchUnconfirmed(anteroom, { ratePerMinute: 6000, maxActive: 2 });
    assert.equal((await anteroom.admin("GET", `/events/${EVENT}`)).json.ratePerMinute, 6000);

    await sale.restartWith({});

    await untilAdmitted(waiters[0]);
    await assertInLine(waiters.slice(1));
  });
});
