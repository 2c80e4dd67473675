// An unreachable Directory neither opens the gate nor takes the site down.

import assert from "node:assert/strict";
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { describe, test } from "node:test";
import { assertFromOrigin, assertProblem, eventually, sleep } from "../../support/index.js";
import { EVENT, GUARDED, assertInLine, startSale } from "../../support/sale.js";

/** Longer than the edge and the relays together count a copy as fresh. */
const UNTIL_STALE_MS = 2500;

async function assertSiteCarriesOn({ anteroom, shopper, waiters }) {
  assertFromOrigin(await anteroom.request("/about"));
  assertFromOrigin(await shopper.navigate(GUARDED));
  assertProblem(await anteroom.request(GUARDED), 429);
  await assertInLine(waiters);
}

async function emptyCache({ state }) {
  const cache = join(state, "cache");
  for (const name of await readdir(cache)) await rm(join(cache, name), { recursive: true });
}

describe("with a Directory", { concurrency: true }, () => {
  for (const fault of ["errors", "hangs"]) {
    test(`that ${fault}, a new isolate goes on from the data centre's copy`, async (t) => {
      const sale = await startSale(t);
      await sleep(UNTIL_STALE_MS);
      await sale.restartWith({ Directory: fault });

      await assertSiteCarriesOn(sale);
      await sale.assertQueueIntact();
    });
  }

  test("that errors and an empty cache, the relays have the settings in storage", async (t) => {
    const sale = await startSale(t);
    await sale.anteroom.kill();
    await emptyCache(sale.anteroom);
    await sale.restartWith({ Directory: "errors" });
    await assertSiteCarriesOn(sale);
  });

  test("that errors, a change of settings is refused and not made", async (t) => {
    const { anteroom, ...sale } = await startSale(t);
    await sale.inject({ Directory: "errors" });
    const json = { state: "off" };
    assertProblem(await anteroom.admin("PATCH", `/events/${EVENT}`, { json }), 503, "unavailable");

    await sale.heal();
    assert.equal((await anteroom.admin("GET", `/events/${EVENT}`)).json.state, "open");
  });

  test("and relays that error, and no copy, the answer is 503 and nothing is forwarded", async (t) => {
    const { anteroom, origin, ...sale } = await startSale(t);
    await anteroom.kill();
    await emptyCache(anteroom);
    await sale.restartWith({ Directory: "errors", Relay: "errors" });

    for (const path of [GUARDED, "/about"]) {
      const response = await anteroom.request(path);
      assertProblem(response, 503, "unavailable");
      assert.match(response.headers["retry-after"], /^\d+$/);
    }
    assert.deepEqual(origin.requests, []);

    await sale.heal();
    await eventually(async () => assertFromOrigin(await anteroom.request("/about")));
    await sale.assertQueueIntact();
  });
});
