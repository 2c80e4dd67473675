// What the largest accepted settings, and objects that are evicted, leave in the Wasm's memory.

import assert from "node:assert/strict";
import { test } from "node:test";
import { sleep, startAnteroom, startOrigin } from "../../support/index.js";
import { meteredWorker } from "../../support/workers/wrapped.js";

/** The runtime evicts an object after ten idle seconds. */
const UNTIL_EVICTED_MS = 12_000;

const many = (count, item) => Array.from({ length: count }, (_, index) => item(index));

const mebibytes = async (anteroom) => (await anteroom.request("/_wasm")).json.bytes / 2 ** 20;

/** Each takes as much memory as it can for its length. */
const SHAPES = {
  "short routes": (event) => ({ routes: many(200, (route) => `/${event}/${route}`) }),
  "long routes in three spellings": (event) => ({
    routes: many(200, (route) => `/${event}/${route}${"/A".repeat(240)}.html`),
  }),
  parameters: (event) => ({
    routes: many(200, (route) => `/${event}/${route}?${many(8, (name) => `p${name}=1`).join("&")}`),
  }),
  wording: () => ({
    page: { template: "", strings: Object.fromEntries(many(200, (key) => [key, { ko: "한" }])) },
  }),
  templates: () => ({ page: { template: "한".repeat(21_000) } }),
};

for (const [name, settingsOf] of Object.entries(SHAPES)) {
  test(`a catalog that is full of ${name} takes under 32 MB at the edge, and no more for nine objects`, async (t) => {
    const origin = await startOrigin();
    const anteroom = await startAnteroom({ origin, worker: meteredWorker() });
    t.after(() => Promise.all([anteroom.stop(), origin.stop()]));

    let answer;
    for (let event = 0; (answer?.status ?? 200) === 200; event++) {
      const json = { ratePerMinute: 1, priority: event, ...settingsOf(event) };
      answer = await anteroom.admin("PUT", `/events/e${event}`, { json });
    }
    assert.equal(answer.json.code, "limit_reached", answer.text);

    await anteroom.restart();
    assert.equal((await anteroom.request("/about")).status, 200);
    // A change has every relay catch up, and a full catalog still takes this one.
    await anteroom.patch("e0", { state: "paused" });
    // The edge and the objects each have an instance, whose memory never shrinks.
    const { largest, instances } = (await anteroom.request("/_wasm")).json;
    t.diagnostic(`${largest / 2 ** 20} MiB`);
    assert.ok(instances >= 2, `${instances} instances`);
    assert.ok(largest < 32e6, `${largest} bytes`);
  });
}

test("a board that is evicted between its writes takes no more memory each time", async (t) => {
  const anteroom = await startAnteroom({ worker: meteredWorker() });
  t.after(anteroom.stop);
  await anteroom.admin("PUT", "/boards/league", { json: {} });
  const body = `member,score\n${many(100_000, (member) => `m${member},${member}`).join("\n")}`;
  const headers = { "Content-Type": "text/csv" };
  const imported = await anteroom.admin("POST", "/boards/league/scores", { body, headers });
  assert.equal(imported.status, 200, imported.text);
  await anteroom.restart();

  const used = [];
  for (const pause of [0, UNTIL_EVICTED_MS, UNTIL_EVICTED_MS]) {
    await sleep(pause);
    const written = await anteroom.admin("POST", "/boards/league/scores", {
      json: { member: "m1", add: 1 },
    });
    assert.equal(written.status, 200, written.text);
    used.push(await mebibytes(anteroom));
  }
  // Each instance's order takes over 2 MiB.
  assert.ok(used.at(-1) - used[0] < 1, used.join(", "));
});
