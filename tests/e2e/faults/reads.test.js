// Looking at a Room that visitors cannot reach costs none of them their turn.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { INVITE_SECRET, eventually, makeInvite, sleep } from "../../support/index.js";
import { startReceiver } from "../../support/receiver.js";
import { EVENT, startSale } from "../../support/sale.js";

const SETTINGS = {
  turnSeconds: 4,
  lateSeconds: 4,
  // The Room takes silence for absence only after this long.
  poll: { minMs: 200, maxMs: 120_000 },
  invites: { secret: INVITE_SECRET },
};

/** Longer than a turn and the time to come late together. */
const OUTAGE_MS = 11_000;

const READS = {
  "scraping metrics": ["GET", "/metrics"],
  "reading stats": ["GET", `/events/${EVENT}/stats`],
  "looking up a member": ["GET", `/events/${EVENT}/subjects/member`],
  // The Notifier looks at the Room before each delivery.
  "sending webhooks": ["POST", `/events/${EVENT}/deliveries/test`],
};

describe("while the relays are down", { concurrency: true }, () => {
  for (const [reading, [method, path]] of Object.entries(READS)) {
    test(`${reading} does not expire a slot holder who keeps polling`, async (t) => {
      const webhook = path.includes("deliveries") ? (await startReceiver(t)).webhook : undefined;
      const { anteroom, waiters, ...sale } = await startSale(t, {
        ...SETTINGS,
        waiting: 1,
        webhook,
      });
      const [holder] = waiters;
      await anteroom.visitor(EVENT).join({ invite: await makeInvite(EVENT, "member") });
      await sale.inject({ Relay: "errors" });
      assert.equal((await anteroom.admit(EVENT, { count: 1 })).offered, 1);

      for (const end = Date.now() + OUTAGE_MS; Date.now() < end; await sleep(500)) {
        const response = await anteroom.admin(method, path);
        assert.ok(response.status < 300, response.text);
        await holder.poll();
      }

      await sale.heal();
      await eventually(async () => (await holder.poll()).status !== "QUEUED");
      assert.equal(holder.standing.status, "ADMITTED");
    });
  }
});
