// What a visitor who left a contact is told, and how long the contact is kept.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { HOUR, assertProblem, inSeconds, startSite } from "../../support/index.js";
import { aQuietWhile, startNotifying } from "../../support/notifying.js";
import { accept, refuse } from "../../support/receiver.js";

const { anteroom } = await startSite();
const CONTACT = "visitor@example.com";
const contacts = (messages) => messages.map(({ data }) => data.contact);

/** Places are fixed already, so visitors have an ETA while nobody can be called yet. */
const opensIn = (seconds) => ({ drawAt: inSeconds(-1), opensAt: inSeconds(seconds) });

describe("reminders", { concurrency: true }, () => {
  test("an absent visitor hears that their turn is soon, has come, and was missed", async (t) => {
    const settings = { ratePerMinute: 60, ...opensIn(7), webhook: { missedSeconds: 2 } };
    const { event, receiver, subscribe } = await startNotifying(t, anteroom, settings);
    await subscribe(CONTACT);

    const missed = await receiver.until("visitor.missed");
    const told = receiver.messages.filter(({ type }) => type.startsWith("visitor."));
    const [soon, called] = told;
    assert.deepEqual(
      told.map(({ type }) => type),
      ["visitor.turn_soon", "visitor.called", "visitor.missed"],
    );
    assert.partialDeepStrictEqual(soon.data, { event, contact: CONTACT, position: 1 });
    assert.ok(soon.data.etaMs > 0);
    for (const { data } of [called, missed]) assert.deepEqual(data, { event, contact: CONTACT });
    assert.ok(missed.at - Date.parse(called.timestamp) >= 2000);
  });

  test("raising the rate brings a reminder forward", async (t) => {
    const settings = { ratePerMinute: 1, burst: 1, ...opensIn(500) };
    const { event, receiver, subscribe, patch } = await startNotifying(t, anteroom, settings);
    await anteroom.queue(event, 12);
    await subscribe(CONTACT);
    await aQuietWhile();
    assert.deepEqual(receiver.of("visitor.turn_soon"), []);

    await patch({ ratePerMinute: 600 });
    const { data } = await receiver.until("visitor.turn_soon");
    assert.equal(data.position, 13);
    assert.ok(data.etaMs <= 600_000);
  });

  test("a reminder that a lower rate made untrue waits until it is true again", async (t) => {
    const settings = { ratePerMinute: 600, burst: 1, ...opensIn(500) };
    const sale = await startNotifying(t, anteroom, settings);
    await sale.receiver.until("event.opening_soon");
    await anteroom.queue(sale.event, 12);
    sale.receiver.answer = refuse(503, { "Retry-After": "3" });
    await sale.subscribe(CONTACT);
    const { id } = await sale.receiver.until("visitor.turn_soon");

    await sale.patch({ ratePerMinute: 1 });
    sale.receiver.answer = accept;
    await sale.untilListed({ id, state: "stale" });
    assert.equal(sale.receiver.of("visitor.turn_soon").length, 1);

    await sale.patch({ ratePerMinute: 600 });
    await sale.untilListed({ type: "visitor.turn_soon", state: "delivered" });
  });

  test("someone who came in is not told that they missed, and is forgotten", async (t) => {
    const sale = await startNotifying(t, anteroom, { webhook: { missedSeconds: 5 } });
    const [comes] = [await sale.subscribe("comes"), await sale.subscribe("stays away")];
    await sale.admit(2);
    await sale.receiver.until("visitor.called", 2);
    await comes.untilAdmitted();

    await sale.receiver.until("visitor.missed");
    await sale.untilContacts(1);
    await aQuietWhile();
    assert.deepEqual(contacts(sale.receiver.of("visitor.missed")), ["stays away"]);
  });

  test("nobody misses their turn during a pause", async (t) => {
    const sale = await startNotifying(t, anteroom, { webhook: { missedSeconds: 2 } });
    await sale.subscribe(CONTACT);
    await sale.admit(1);
    await sale.receiver.until("visitor.called");
    await sale.patch({ state: "paused" });
    await aQuietWhile();
    assert.deepEqual(sale.receiver.types(), ["visitor.called"]);

    await sale.patch({ state: "open" });
    await sale.receiver.until("visitor.missed");
  });

  test("a ticket has one contact, which can be replaced or withdrawn", async (t) => {
    const sale = await startNotifying(t, anteroom);
    await sale.notify(await sale.subscribe("withdrawn"), "");
    await sale.notify(await sale.subscribe("old"), '새 "new" <b>');
    await sale.untilContacts(1);

    await sale.admit(2);
    await sale.receiver.until("visitor.called");
    await aQuietWhile();
    assert.deepEqual(contacts(sale.receiver.messages), ['새 "new" <b>']);
  });

  test("a contact is deleted when its ticket lapses", async (t) => {
    const settings = { turnSeconds: 2, lateSeconds: 2, webhook: { missedSeconds: 1 } };
    const sale = await startNotifying(t, anteroom, settings);
    await sale.subscribe(CONTACT);
    await sale.untilContacts(1);
    await sale.admit(1);
    await sale.untilContacts(0);
    assert.deepEqual(sale.receiver.types(), ["visitor.called", "visitor.missed"]);
  });

  const ENDINGS = {
    "a reset": (sale) => anteroom.reset(sale.event),
    "deleting the event": (sale) => sale.admin("DELETE").then(sale.create),
    "removing the webhook": async (sale) => {
      await sale.patch({ webhook: null });
      await aQuietWhile();
      await sale.create();
    },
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
    const visitor = await sale.subscribe("가".repeat(256));
    assert.equal(visitor.standing.notify, true);

    for (const contact of ["a".repeat(257), "two\nlines", 7, undefined]) {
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
