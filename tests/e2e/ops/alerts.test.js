// The example's alerts. Each fault and each of its look-alikes is caused for real, and Prometheus's rules engine judges it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { parse } from "yaml";
import { ROOT } from "../../../scripts/lib/project.js";
import { createBoard, eventually, inSeconds } from "../../support/index.js";
import { run } from "../../support/programs/programs.js";
import { EVENT, GUARDED, startSale, untilAdmitted } from "../../support/sale.js";
import { refuse, startReceiver } from "../../support/shop/receiver.js";
import { EXAMPLES, assertQueries, halfAnHour, scrape } from "./prometheus.js";

const EVER_FIRED = 'group by (alertname) (max_over_time(ALERTS{alertstate="firing"}[1h]))';

/** Two visitors join, and the settings change. The sale has a rate of 0, so they stay outside. */
const waitWith = (changes) => async (sale) => {
  sale.waiters.push(...(await sale.anteroom.queue(EVENT, 2)));
  await sale.anteroom.patch(EVENT, changes);
};

async function joinPool({ anteroom }, settings) {
  const json = { ratePerMinute: 60, ...settings };
  assert.equal((await anteroom.admin("PUT", "/pools/tour", { json })).status, 200);
  await anteroom.patch(EVENT, { pool: "tour" });
}

/** The shopper is given each of these statuses, and the Room comes to hear of them all. */
const answers = (statuses) => async (sale) => {
  for (const status of statuses) {
    sale.origin.on(GUARDED, (_, response) => response.writeHead(status).end());
    assert.equal((await sale.shopper.request(GUARDED)).status, status);
  }
  await untilCounted(sale, statuses.length);
};

function untilCounted({ anteroom }, responses) {
  return eventually(async () => {
    const { text } = await anteroom.admin("GET", "/metrics");
    return text.includes(`anteroom_origin_latency_seconds_count{event="${EVENT}"} ${responses}\n`);
  });
}

const times = (count, status) => Array(count).fill(status);

/** Each starts with one shopper inside and nobody waiting. Only the alert that it names may fire. */
const CASES = {
  "the token is no longer good": {
    fires: "AnteroomScrapeFails",
    cause: ({ anteroom }) => (anteroom.env.ADMIN_TOKEN = "not the token that the Worker has"),
  },
  "a Room is down": { fires: "AnteroomRoomDown", cause: (sale) => sale.inject({ Room: "errors" }) },
  "a Pool is down": {
    fires: "AnteroomPoolDown",
    prepare: joinPool,
    cause: (sale) => sale.inject({ Pool: "errors" }),
  },
  "a Board is down": {
    fires: "AnteroomBoardDown",
    prepare: (sale) => createBoard(sale.anteroom, "league"),
    cause: (sale) => sale.inject({ Board: "errors" }),
  },

  "people wait and nobody gets in": { fires: "AnteroomNobodyGetsIn", cause: waitWith({}) },
  "people wait under a cap with room": {
    fires: "AnteroomNobodyGetsIn",
    cause: waitWith({ maxActive: 2 }),
  },
  "people wait at the cap": { fires: "AnteroomStuckAtCap", cause: waitWith({ maxActive: 1 }) },
  "people wait at the pool's cap": {
    fires: "AnteroomStuckAtCap",
    prepare: (sale) => joinPool(sale, { maxActive: 1 }),
    cause: waitWith({}),
  },
  "nobody waits": { cause: () => {} },
  "people wait in a pause": { cause: waitWith({ state: "paused" }) },
  "people wait in the pool's pause": {
    prepare: (sale) => joinPool(sale, { state: "paused" }),
    cause: waitWith({}),
  },
  "people wait for the opening": { cause: waitWith({ opensAt: inSeconds(3600) }) },
  "people wait after a sell-out": { cause: waitWith({ stock: 0 }) },
  "people wait for a restock": { cause: waitWith({ stock: 0, onSoldOut: "pause" }) },
  "people wait after the closing": { cause: waitWith({ state: "closed" }) },
  "people wait while the event is off": { cause: waitWith({ state: "off" }) },
  "a long pause ends and people get in": {
    prepare: waitWith({ state: "paused" }),
    async cause({ anteroom, waiters }) {
      await anteroom.patch(EVENT, { state: "open" });
      await anteroom.admit(EVENT, { count: 1 });
      await untilAdmitted(waiters[0]);
    },
  },

  "the origin refuses connections": {
    fires: "AnteroomOriginDown",
    async cause(sale) {
      await sale.origin.stop();
      assert.equal((await sale.shopper.request(GUARDED)).status, 502);
      await untilCounted(sale, 1);
    },
  },
  "Cloudflare answers for the origin": { fires: "AnteroomOriginDown", cause: answers([522, 530]) },
  "the origin itself answers 500": { fires: "AnteroomOriginErrors", cause: answers([500, 200]) },
  "one request fails in a quiet hour": { once: true, cause: answers([522]) },
  "one request in 25 fails": { cause: answers([500, 522, ...times(48, 200)]) },
  "the origin answers 404 and 429": { cause: answers([404, 429]) },

  "the webhook's receiver answers 410": { fires: "AnteroomWebhookOff", cause: testsWebhook(410) },
  "the webhook's receiver answers 500": { cause: testsWebhook(500) },
};

function testsWebhook(status) {
  return async ({ anteroom }, t) => {
    const receiver = await startReceiver(t);
    receiver.answer = refuse(status);
    await anteroom.patch(EVENT, { webhook: receiver.webhook });
    await anteroom.admin("POST", `/events/${EVENT}/deliveries/test`);
    await eventually(async () =>
      status === 410
        ? "webhookOffSince" in (await anteroom.stats(EVENT))
        : receiver.messages.length > 1,
    );
  };
}

test("promtool accepts the rules, and each alert is in the reference and has a case here", async () => {
  const file = join(EXAMPLES, "alerts.yml");
  await run(["promtool", "check", "rules", "--lint=all", "--lint-fatal", file]);
  const { groups } = parse(readFileSync(file, "utf8"));
  const alerts = new Set(groups.flatMap(({ rules }) => rules.flatMap(({ alert }) => alert ?? [])));
  assert.deepEqual(new Set(Object.values(CASES).flatMap(({ fires }) => fires ?? [])), alerts);
  const reference = readFileSync(join(ROOT, "docs/reference/monitoring.md"), "utf8");
  assert.deepEqual(new Set(reference.match(/(?<=^\| `)Anteroom\w+/gm)), alerts);
});

describe("alerts", { concurrency: 3 }, () => {
  for (const [name, { prepare, cause, fires, once }] of Object.entries(CASES)) {
    test(`${fires ?? "none"} fires when ${name}`, async (t) => {
      const sale = await startSale(t, { waiting: 0 });
      await prepare?.(sale);
      const before = await scrape(sale.anteroom);
      await cause(sale, t);
      const series = halfAnHour(before, await scrape(sale.anteroom), { once });
      await assertQueries(t, series, [[EVER_FIRED, fires ? [`{alertname="${fires}"}`] : []]]);
    });
  }
});
