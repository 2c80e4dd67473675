// An event for one test, with a webhook and a receiver of its own.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { eventually } from "../eventually.js";
import { startReceiver } from "./receiver.js";

/** Nobody is let in unless `settings` or the test say so. */
export async function startNotifying(t, anteroom, { webhook, ...settings } = {}) {
  const event = randomUUID();
  const receiver = await startReceiver(t);
  const create = () =>
    anteroom.createEvent(event, {
      ratePerMinute: 0,
      ...settings,
      webhook: { ...receiver.webhook, ...webhook },
    });
  await create();

  const admin = (method, path = "") => anteroom.admin(method, `/events/${event}${path}`);
  const list = async () => (await admin("GET", "/deliveries")).json;

  async function notify(visitor, contact) {
    const response = await visitor.call("POST", "notify", { json: { contact } });
    assert.equal(response.status, 204, response.text);
  }

  return {
    event,
    receiver,
    create,
    admin,
    list,
    patch: (changes) => anteroom.patch(event, changes),
    admit: (count) => anteroom.admit(event, { count }),

    /** A visitor who joins, leaves a contact and puts the phone down. */
    async subscribe(contact) {
      const visitor = anteroom.visitor(event);
      await visitor.join();
      await notify(visitor, contact);
      return visitor;
    },

    /** Returns the delivery's id. */
    async sendTest() {
      const response = await admin("POST", "/deliveries/test");
      assert.equal(response.status, 202, response.text);
      return response.json.id;
    },

    untilListed: (delivery) =>
      eventually(async () => assert.partialDeepStrictEqual((await list()).deliveries, [delivery])),
    untilContacts: (count) => eventually(async () => assert.equal((await list()).reminders, count)),
  };
}
