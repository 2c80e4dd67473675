// Which contacts a visitor can leave, and what deletes them.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { HOUR, assertProblem, inSeconds, startSite } from "../../support/index.js";
import { startNotifying } from "../../support/shop/notifying.js";

const { anteroom } = await startSite();
const CONTACT = "visitor@example.com";

describe("reminders", { concurrency: true }, () => {
  const ENDINGS = {
    "a reset": (sale) => anteroom.reset(sale.event),
    "deleting the event": (sale) => sale.admin("DELETE").then(sale.create),
  };
  for (const [ending, end] of Object.entries(ENDINGS)) {
    test(`${ending} deletes every contact`, async (t) => {
      const sale = await startNotifying(t, anteroom);
      await sale.subscribe(CONTACT);
      await sale.untilContacts(1);
      await end(sale);
      await sale.untilContacts(0);
    });
  }

  test("a contact is one line of up to 256 characters, and needs a ticket", async (t) => {
    const sale = await startNotifying(t, anteroom, { opensAt: inSeconds(HOUR) });
    const visitor = await sale.subscribe("@example.com".padStart(256, "가"));
    assert.equal(visitor.standing.notify, true);

    for (const contact of ["@example.com".padStart(257, "a"), "two\nlines", "abc", 7, undefined]) {
      const response = await visitor.call("POST", "notify", { json: { contact } });
      assertProblem(response, 400, "invalid_request");
    }
    const stranger = anteroom.visitor(sale.event);
    const json = { contact: CONTACT };
    assertProblem(await stranger.call("POST", "notify", { json }), 401, "invalid_ticket");
  });

  test("an event without a webhook offers no reminders", async () => {
    await anteroom.createEvent("plain", { ratePerMinute: 0 });
    const [visitor] = await anteroom.queue("plain", 1);
    assert.equal(visitor.standing.notify, undefined);
    const json = { contact: CONTACT };
    assertProblem(await visitor.call("POST", "notify", { json }), 409, "no_webhook");
    assertProblem(await anteroom.admin("GET", "/events/plain/deliveries"), 409, "no_webhook");
  });
});
