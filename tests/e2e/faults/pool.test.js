// A pool's limits on workerd, through `kill -9`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createOrigin } from "../../../kit/verify.js";
import { INVITE_SECRET, eventually, startSite } from "../../support/index.js";

const DATES = ["london", "paris", "rome"];

test("three dates never have more than their pool's cap inside, however often the runtime is killed", async () => {
  const { anteroom } = await startSite();
  const json = { ratePerMinute: 6000, maxActive: 2, originAccess: { secret: INVITE_SECRET } };
  await anteroom.admin("PUT", "/pools/tour", { json: { ...json, state: "paused" } });
  const queues = [];
  for (const date of DATES) {
    await anteroom.createEvent(date, { pool: "tour", ratePerMinute: null });
    queues.push(await anteroom.queue(date, 3));
  }
  const waiting = new Set(queues.flat());
  await anteroom.admin("PATCH", "/pools/tour", { json: { state: "open" } });

  const inside = [];
  const pollAll = async () => {
    for (const visitor of waiting) {
      await visitor.poll();
      if (visitor.token && waiting.delete(visitor)) inside.push(visitor);
    }
    assert.ok(inside.length <= 2, `${inside.length} are inside`);
  };
  while (waiting.size > 0) {
    await eventually(() => pollAll().then(() => inside.length === 2));
    await anteroom.restart();
    await pollAll();
    assert.equal((await anteroom.admin("GET", "/pools/tour/stats")).json.active, 2);
    if (waiting.size > 0) await inside.shift().leave();
  }
  assert.equal((await anteroom.admin("GET", "/pools/tour/stats")).json.admitted, 9);

  await createOrigin({ url: anteroom.url, secret: INVITE_SECRET }).setPoolStock("tour", 0);
  for (const date of DATES) assert.equal((await anteroom.visitor(date).join()).reason, "soldOut");
});
