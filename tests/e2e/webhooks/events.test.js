// What an operator hears about the event itself.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { HOUR, aSecondPast, inSeconds, startSite } from "../../support/index.js";
import { aQuietWhile, startNotifying } from "../../support/notifying.js";
import { refuse } from "../../support/receiver.js";

const { anteroom } = await startSite();
const timeOfDay = (instant) => instant.slice(11, 19);

describe("news of an event", { concurrency: true }, () => {
  test("a schedule is announced in order, each part once and never early", async (t) => {
    const [opensAt, closesAt] = [inSeconds(7), inSeconds(10)];
    const settings = { opensAt, closesAt, webhook: { openingSoonSeconds: 3 } };
    const { event, receiver } = await startNotifying(t, anteroom, settings);

    await receiver.until("event.closed");
    assert.deepEqual(receiver.types(), ["event.opening_soon", "event.opened", "event.closed"]);
    const [soon, opened, closed] = receiver.messages;
    assert.equal(Date.parse(soon.data.opensAt), Date.parse(opensAt));
    assert.deepEqual([opened.data, closed.data], [{ event }, { event, reason: "ended" }]);
    assert.ok(soon.at >= Date.parse(opensAt) - 3000);
    assert.ok(opened.at >= Date.parse(opensAt));
    assert.ok(closed.at >= Date.parse(closesAt));
  });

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

  test("moving an opening moves its notices", async (t) => {
    const opensAt = inSeconds(7);
    const settings = { opensAt, webhook: { openingSoonSeconds: 2 } };
    const { receiver, patch } = await startNotifying(t, anteroom, settings);
    await patch({ opensAt: inSeconds(HOUR) });
    await aSecondPast(opensAt);
    assert.deepEqual(receiver.types(), []);

    await patch({ opensAt: inSeconds(3) });
    await receiver.until("event.opened");
    assert.deepEqual(receiver.types(), ["event.opening_soon", "event.opened"]);
  });

  test("a notice of an opening that has moved is not retried", async (t) => {
    const sale = await startNotifying(t, anteroom, { opensAt: inSeconds(HOUR) });
    sale.receiver.answer = refuse(503, { "Retry-After": "4" });
    await sale.patch({ opensAt: inSeconds(300) });
    const { id } = await sale.receiver.until("event.opening_soon");

    await sale.patch({ opensAt: inSeconds(HOUR) });
    await sale.untilListed({ id, state: "stale" });
    assert.equal(sale.receiver.messages.length, 1);
  });

  test("a deleted event sends nothing more", async (t) => {
    const opensAt = inSeconds(8);
    const { receiver, admin } = await startNotifying(t, anteroom, { opensAt });
    await receiver.until("event.opening_soon");
    await admin("DELETE");

    await aSecondPast(opensAt);
    assert.deepEqual(receiver.types(), ["event.opening_soon"]);
  });

  test("each stall is reported once", async (t) => {
    const settings = { webhook: { stalledSeconds: 2 } };
    const { event, receiver, admit } = await startNotifying(t, anteroom, settings);
    const [first] = await anteroom.queue(event, 3);

    const stall = await receiver.until("event.stalled");
    assert.equal(stall.data.waiting, 3);
    assert.ok(stall.at - Date.parse(stall.data.since) >= 2000);
    await aQuietWhile();
    assert.equal(receiver.messages.length, 1);

    // The silent ones may be passed over, so new visitors make the second stall.
    await admit(1);
    await first.untilAdmitted();
    await anteroom.queue(event, 3);
    assert.notEqual((await receiver.until("event.stalled", 2)).id, stall.id);
  });

  test("a paused event is not stalled", async (t) => {
    const settings = { state: "paused", webhook: { stalledSeconds: 1 } };
    const { event, receiver, patch } = await startNotifying(t, anteroom, settings);
    await anteroom.queue(event, 1);
    await aQuietWhile();
    assert.deepEqual(receiver.types(), []);

    await patch({ state: "open" });
    await receiver.until("event.stalled");
  });

  test("a day with traffic is summarised, and a day without is not", async (t) => {
    const settings = { ratePerMinute: 600, webhook: { summaryTime: timeOfDay(inSeconds(10)) } };
    const busy = await startNotifying(t, anteroom, settings);
    const quiet = await startNotifying(t, anteroom, settings);
    const { event } = busy;
    const visitors = await Promise.all([1, 2].map(() => anteroom.visitor(event).enter()));
    await visitors[0].leave();

    const { data } = await busy.receiver.until("event.daily_summary");
    assert.deepEqual(data, { event, joined: 2, admitted: 2, missed: 0, released: 1 });
    await aQuietWhile();
    assert.deepEqual(busy.receiver.types(), ["event.daily_summary"]);
    assert.deepEqual(quiet.receiver.types(), []);
  });
});
