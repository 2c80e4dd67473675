// How a message reaches a receiver that is slow, down or wrong, and what an operator sees of it.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertProblem, eventually, startAnteroom, startSite } from "../../support/index.js";
import { startNotifying } from "../../support/shop/notifying.js";
import { accept, hang, newWebhookSecret, refuse } from "../../support/shop/receiver.js";

const { anteroom } = await startSite();

/** A Worker that the test may kill. */
async function startOwn(t) {
  const own = await startAnteroom();
  t.after(own.stop);
  return own;
}

describe("delivery", { concurrency: true }, () => {
  test("one that hangs holds up no other, and a retry meanwhile does not double it", async (t) => {
    const { receiver, sendTest, admin, list } = await startNotifying(t, anteroom);
    receiver.answer = hang;
    const slow = await sendTest();
    await receiver.until("webhook.test");
    receiver.answer = accept;
    await admin("POST", `/deliveries/${slow}/retry`);

    await Promise.all(Array.from({ length: 50 }, sendTest));
    await receiver.until("webhook.test", 51);
    assert.partialDeepStrictEqual((await list()).deliveries, [{ id: slow, attempts: 0 }]);
    assert.equal(receiver.messages.filter(({ id }) => id === slow).length, 1);
  });

  test("a redirect is a failure, and is not followed", async (t) => {
    const { receiver, sendTest, untilListed } = await startNotifying(t, anteroom);
    receiver.answer = refuse(307, { Location: "/elsewhere" });
    await untilListed({ id: await sendTest(), state: "pending", lastStatus: 307 });
    assert.deepEqual(new Set(receiver.messages.map(({ path }) => path)), new Set(["/hook"]));
  });

  test("a 410 switches the webhook off, past a restart, until an operator resumes", async (t) => {
    const own = await startOwn(t);
    const { receiver, subscribe, admit, untilListed, admin, list } = await startNotifying(t, own);
    const visitor = await subscribe("fan@example.com");
    receiver.answer = refuse(410);
    const id = (await admin("POST", "/deliveries/test")).json.id;
    await untilListed({ id, state: "held", attempts: 1, lastStatus: 410, nextAttemptAt: null });
    await eventually(async () => (await visitor.poll()).notify === undefined);

    receiver.answer = accept;
    await own.restart();
    await admit(1);
    await untilListed({ type: "visitor.called", state: "held", attempts: 0 });
    assert.deepEqual(receiver.types(), ["webhook.test"]);
    assert.ok(Date.parse((await list()).offSince) <= Date.now());

    assert.equal((await admin("POST", "/deliveries/resume")).status, 204);
    assert.equal((await receiver.until("visitor.called")).data.contact, "fan@example.com");
    await untilListed({ id, state: "delivered", attempts: 2 });
  });

  test("an operator can retry a delivery under its id", async (t) => {
    const { receiver, sendTest, untilListed, admin } = await startNotifying(t, anteroom);
    receiver.answer = refuse(503, { "Retry-After": "3600" });
    const id = await sendTest();
    await untilListed({ id, state: "pending", attempts: 1 });

    receiver.answer = accept;
    const retried = await admin("POST", `/deliveries/${id}/retry`);
    assert.deepEqual([retried.status, retried.json], [202, { id }]);
    await untilListed({ id, state: "delivered", attempts: 2 });
    assertProblem(await admin("POST", "/deliveries/msg_0/retry"), 404, "unknown_delivery");
  });

  test("a receiver may take fifteen seconds, and is asked once", async (t) => {
    const { receiver, sendTest, untilListed } = await startNotifying(t, anteroom);
    receiver.answer = (response) => setTimeout(accept, 15_000, response);
    await untilListed({ id: await sendTest(), state: "delivered", attempts: 1 });
    assert.equal(receiver.messages.length, 1);
  });

  test("after a change of secret, a receiver with the old one or the new one verifies", async (t) => {
    const own = await startOwn(t);
    const { receiver, patch, sendTest } = await startNotifying(t, own);
    const secret = newWebhookSecret();
    await patch({ webhook: { secret } });
    await own.restart();
    await sendTest();
    await receiver.until("webhook.test");

    receiver.secret = secret;
    await sendTest();
    await receiver.until("webhook.test", 2);
  });

  test("kill -9 loses neither a contact, a send in flight nor a timer", async (t) => {
    const own = await startOwn(t);
    const sale = await startNotifying(t, own, { webhook: { missedSeconds: 8 } });
    await sale.subscribe("survivor@example.com");
    await own.restart();

    sale.receiver.answer = hang;
    await sale.admit(1);
    const { id } = await sale.receiver.until("visitor.called");
    await own.kill();
    sale.receiver.answer = accept;
    await own.restart();

    // No request reaches the Worker from here on, so its alarm alone does the rest.
    assert.equal((await sale.receiver.until("visitor.called", 2)).id, id);
    assert.equal(
      (await sale.receiver.until("visitor.missed")).data.contact,
      "survivor@example.com",
    );
  });

  test("a bad webhook is refused by name, and a good change keeps the secret", async (t) => {
    const { event, receiver, patch, sendTest } = await startNotifying(t, anteroom);
    const mistakes = [
      { url: "http://shop.invalid/hook" },
      { url: receiver.webhook.url.replace("//", "//user@") },
      { secret: "whsec_c2hvcnQ=" },
      { missedSeconds: 0 },
      { summaryTime: "25:00" },
    ];
    for (const webhook of mistakes) {
      const response = await anteroom.admin("PATCH", `/events/${event}`, { json: { webhook } });
      assertProblem(response, 422, "invalid_settings");
      assert.ok(response.json.detail.includes(`webhook.${Object.keys(webhook)[0]}`));
    }

    await patch({ webhook: { url: `${receiver.webhook.url}/new`, summaryTime: "06:00" } });
    await sendTest();
    assert.equal((await receiver.until("webhook.test")).path, "/hook/new");
  });
});
