// An unreachable Directory neither opens the gate nor takes the site down.

import assert from "node:assert/strict";
import { cp, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { describe, test } from "node:test";
import { assertFromOrigin, assertProblem, eventually, sleep } from "../../support/index.js";
import { EVENT, GUARDED, assertInLine, startSale } from "../../support/sale.js";
import { addColleague } from "../../support/team.js";

/** Longer than the edge and the relays together count a copy as fresh. */
const UNTIL_STALE_MS = 2500;

/** Longer than an idle data centre goes by its copy. */
const UNTIL_IDLE_MS = 61_000;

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
    test(`that ${fault}, the sale goes on from the isolate's copy`, async (t) => {
      const sale = await startSale(t);
      await sale.inject({ Directory: fault });

      for (let round = 0; round < 2; round++) {
        await sleep(UNTIL_STALE_MS);
        await assertSiteCarriesOn(sale);
      }
      assert.equal((await sale.anteroom.visitor(EVENT).join()).position, 5);
      await sale.assertQueueIntact();
    });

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

  test("that is down, an idle data centre guards a new sale and accepts no revoked token", async (t) => {
    const { anteroom, origin, ...sale } = await startSale(t);
    const gone = await addColleague(anteroom, { name: "gone", role: "operator" });
    await eventually(async () => (await gone("GET", "/me")).status === 200);
    await sleep(UNTIL_STALE_MS);
    assertFromOrigin(await anteroom.request("/about"));
    await anteroom.kill();
    const [cache, idleCache] = ["cache", "idle-cache"].map((it) => join(anteroom.state, it));
    await cp(cache, idleCache, { recursive: true });

    await anteroom.restart();
    await anteroom.createEvent("drop", { routes: ["/drop/*"], ratePerMinute: 0 });
    await anteroom.admin("DELETE", "/tokens/gone");
    await sleep(UNTIL_IDLE_MS);

    for (const faults of [{ Directory: "errors" }, { Directory: "hangs" }, { Relay: "errors" }]) {
      await anteroom.kill();
      await emptyCache(anteroom);
      await cp(idleCache, cache, { recursive: true });
      await sale.restartWith(faults);
      assertProblem(await anteroom.request("/drop/a"), faults.Relay ? 503 : 429);
      assertProblem(await gone("POST", `/events/${EVENT}/passes`, {}), faults.Relay ? 503 : 401);
      assert.equal((await anteroom.request("/about")).status, faults.Relay ? 503 : 200);
    }
    assert.deepEqual(origin.seen("/drop/a"), []);
  });

  test("that errors, a named token is not taken on trust, and ADMIN_TOKEN still works", async (t) => {
    const { anteroom, ...sale } = await startSale(t);
    const colleague = await addColleague(anteroom, { name: "desk", role: "operator" });
    await sale.inject({ Directory: "errors" });
    await sleep(2 * UNTIL_STALE_MS);
    assertProblem(await colleague("GET", "/me"), 503, "unavailable");
    assert.equal((await anteroom.admin("GET", "/me")).status, 200);

    await sale.inject({ Relay: "errors" });
    assert.equal((await colleague("GET", "/me")).status, 200);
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
