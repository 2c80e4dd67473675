// Each alert that the docs suggest, caused for real and judged by Prometheus's own rules engine.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { ROOT } from "../../../scripts/lib/project.js";
import { eventually } from "../../support/index.js";
import { temporaryFolder } from "../../support/programs/make.js";
import { run } from "../../support/programs/programs.js";
import { GUARDED, startSale } from "../../support/sale.js";

const page = readFileSync(join(ROOT, "docs/guides/monitoring.md"), "utf8");
const table = page.split("| Worth an alert |")[1].split("\n\n")[0];
const [ROOM_DOWN, NOBODY_GETS_IN, ORIGIN_FAILS, ...UNTESTED] = table.match(/(?<=`).+(?=` \|$)/gm);

/** Values by series. */
async function scrape(anteroom) {
  const { text } = await anteroom.admin("GET", "/metrics");
  return new Map(text.matchAll(/^(anteroom_\S+) (\S+)$/gm).map(([, ...sample]) => sample));
}

/** Whether the query finds anything, when ten minutes of scrapes like `before` end with `after`. */
async function fires(t, query, before, after) {
  const valuesOf = (series) =>
    [...Array(40).fill(before), after].map((it) => it.get(series) ?? "stale");
  const input_series = [...new Set([...before.keys(), ...after.keys()])].map((series) => ({
    series,
    values: valuesOf(series).join(" "),
  }));
  const expr = `count(${query}) or vector(0)`;
  const promql_expr_test = [{ expr, eval_time: "10m", exp_samples: [{ labels: "{}", value: 0 }] }];
  const file = join(await temporaryFolder(t), "test.json");
  writeFileSync(
    file,
    JSON.stringify({ tests: [{ interval: "15s", input_series, promql_expr_test }] }),
  );
  return run(["promtool", "test", "rules", file]).then(
    () => false,
    (error) => /got: *\{\} 1/.test(error.message) || assert.fail(error),
  );
}

/** Claims that the alert is silent until `cause` has run, and then fires. */
async function assertCaused(t, query, { anteroom }, cause) {
  const before = await scrape(anteroom);
  assert.equal(await fires(t, query, before, before), false);
  await cause();
  await eventually(async () => fires(t, query, before, await scrape(anteroom)), {
    intervalMs: 500,
  });
}

describe("an alert fires", { concurrency: true }, () => {
  test("for no cause that is not tested here", () => assert.deepEqual(UNTESTED, []));

  test("when a Room is down", async (t) => {
    const sale = await startSale(t);
    await assertCaused(t, ROOM_DOWN, sale, () => sale.inject({ Room: "errors" }));
  });

  test("when people wait and nobody gets in", async (t) => {
    const sale = await startSale(t, { waiting: 0 });
    await assertCaused(t, NOBODY_GETS_IN, sale, () => sale.anteroom.queue("sale", 1));
  });

  test("when the origin refuses connections", async (t) => {
    const sale = await startSale(t);
    await assertCaused(t, ORIGIN_FAILS, sale, async () => {
      await sale.origin.stop();
      assert.equal((await sale.shopper.request(GUARDED)).status, 502);
    });
  });

  for (const status of [522, 530]) {
    test(`when Cloudflare answers ${status} for the origin`, async (t) => {
      const sale = await startSale(t);
      sale.origin.on(GUARDED, (_, response) => response.writeHead(status).end());
      await assertCaused(t, ORIGIN_FAILS, sale, async () => {
        assert.equal((await sale.shopper.request(GUARDED)).status, status);
      });
    });
  }
});
