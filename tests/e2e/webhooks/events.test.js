// What an operator hears about the event itself.

import assert from "node:assert/strict";
import { test } from "node:test";
import { startSite } from "../../support/index.js";
import { startNotifying } from "../../support/shop/notifying.js";

const { anteroom } = await startSite();

test("selling out closes an event and a restock opens it; creating it is no news", async (t) => {
  const { receiver, patch, sendTest } = await startNotifying(t, anteroom, { stock: 1 });
  await sendTest();
  await receiver.until("webhook.test");

  await patch({ stock: 0 });
  assert.equal((await receiver.until("event.closed")).data.reason, "soldOut");
  await patch({ stock: 5 });
  await receiver.until("event.opened");
  assert.deepEqual(receiver.types(), ["webhook.test", "event.closed", "event.opened"]);
});
