// What reaches the objects from an isolate, by counts.

import assert from "node:assert/strict";
import { test } from "node:test";
import { STILL } from "../../support/index.js";
import { startNetwork } from "../../support/network/index.js";
import { EVENT } from "../../support/sale.js";

test("a scrape that asks the Rooms itself has six calls open at most", async (t) => {
  const { anteroom, takeCalls } = await startNetwork(t, { centres: 1, isolates: 1 });
  await Promise.all(
    Array.from({ length: 20 }, (_, it) => anteroom.createEvent(`${EVENT}-${it}`, STILL)),
  );
  await takeCalls();

  await anteroom.admin("GET", "/metrics");
  const calls = (await takeCalls()).filter(({ to }) => to === "Room");
  assert.equal(calls.length, 20);
  // One more may be a read of the catalog, in the background.
  assert.ok([6, 7].includes(Math.max(...calls.map(({ inFlight }) => inFlight))));
});
