// A stream that nobody reads does not pile up in its relay.

import assert from "node:assert/strict";
import { test } from "node:test";
import { STILL, eventually, hold, startSite } from "../../support/index.js";
import { wrappedWorker } from "../../support/workers/wrapped.js";

const MAX_UNREAD = 16;

test("a stream is dropped at 16 unread messages, and its visitor keeps their place", async (t) => {
  const { anteroom } = await startSite({ worker: wrappedWorker("unread-worker.js") });
  await anteroom.createEvent("sale", STILL);
  const [stalled, reading] = await anteroom.queue("sale", 2);
  await hold(t, "stream", stalled, { headers: { "Test-Unread": "1" } });
  const reader = await hold(t, "stream", reading);
  const untilHeld = (count) =>
    eventually(async () => (await anteroom.stats("sale")).held === count);
  const tell = async (from, to) => {
    for (let nth = from; nth <= to; nth++) {
      await anteroom.patch("sale", { message: `News ${nth}` });
      await reader.until({ message: `News ${nth}` });
    }
  };

  await tell(1, MAX_UNREAD / 2);
  await untilHeld(2);
  await tell(MAX_UNREAD / 2 + 1, MAX_UNREAD + 4);
  await untilHeld(1);

  await tell(99, 99);
  assert.equal((await stalled.poll()).position, 1);
});
