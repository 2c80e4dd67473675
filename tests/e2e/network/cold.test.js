// Isolates and data centres that are cold.

import assert from "node:assert/strict";
import { globSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { STILL, assertFromOrigin, assertProblem } from "../../support/index.js";
import { at, startNetwork } from "../../support/network/index.js";
import { untilIdle } from "../../support/network/stories.js";
import { EVENT, GUARDED } from "../../support/sale.js";

test("a cold isolate with an old copy in the cache waits for no object", async (t) => {
  const { anteroom, whileCallsHang } = await startNetwork(t, { centres: 1, isolates: 2 });
  const json = { ...STILL, routes: ["/tickets/*"] };
  await anteroom.admin("PUT", `/events/${EVENT}`, { json, headers: at(0, 0) });
  await untilIdle();

  await whileCallsHang(at(0, 1), async () => {
    assertFromOrigin(await anteroom.request("/about", { headers: at(0, 1) }));
    assertProblem(await anteroom.request(GUARDED, { headers: at(0, 1) }), 429);
  });
});

describe("a cold data centre", { concurrency: true }, () => {
  for (const failing of ["Relay", "Directory"]) {
    test(`serves every page although a call to the ${failing} fails`, async (t) => {
      const { anteroom, failCalls } = await startNetwork(t, { centres: 1, isolates: 3 });
      await failCalls({ [failing]: 1 });
      const pages = await Promise.all(Array.from({ length: 20 }, () => anteroom.request("/about")));
      pages.forEach((page) => assertFromOrigin(page));
    });
  }
});

test("nothing in a data centre's cache can be read without the signing key", async (t) => {
  const { anteroom } = await startNetwork(t, { centres: 1, isolates: 1 });
  const secret = "a secret that the origin alone should know";
  await anteroom.createEvent(EVENT, { ...STILL, originAccess: { secret } });
  await anteroom.summary(EVENT);
  await untilIdle();
  await anteroom.kill();

  const files = globSync(join(anteroom.state, "cache-0/**")).filter((it) => statSync(it).isFile());
  const cached = files.map((file) => readFileSync(file, "latin1")).join();
  assert.equal(files.length, 3, "the catalog, its note and the snapshot");
  for (const text of [secret, "seed", "ratePerMinute", "timetable"])
    assert.ok(!cached.includes(text), text);
});
