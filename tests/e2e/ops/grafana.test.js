// Every query of the example's Grafana dashboard, run by promtool on scrapes of a real sale.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../../../scripts/lib/project.js";
import { createBoard, eventually } from "../../support/index.js";
import { run } from "../../support/programs/programs.js";
import { EVENT, GUARDED, startSale, untilAdmitted } from "../../support/sale.js";
import { startReceiver } from "../../support/shop/receiver.js";
import { EXAMPLES, INSTANCE, assertQueries, halfAnHour, scrape } from "./prometheus.js";

const dashboard = JSON.parse(readFileSync(join(EXAMPLES, "dashboard.json"), "utf8"));
const variables = dashboard.templating.list.filter(({ type }) => type === "query");
const targets = dashboard.panels.flatMap((panel) => panel.targets ?? []);

/** Fills in the variables as Grafana does with "All" chosen. */
function filledIn(query) {
  const values = { __rate_interval: "1m", instance: INSTANCE };
  for (const { name, allValue } of variables) values[name] ??= allValue;
  return query.replaceAll(/\$(\w+)/g, (_, name) => values[name] ?? assert.fail(name));
}

/** A sale that has every kind of setting and object, and its scrapes from before and after some business. */
async function playSale(t) {
  const { webhook } = await startReceiver(t);
  const sale = await startSale(t, { maxActive: 9, stock: 50, webhook });
  const { anteroom } = sale;
  const pool = { ratePerMinute: 60, maxActive: 9, stock: 50 };
  await anteroom.admin("PUT", "/pools/tour", { json: pool });
  await anteroom.createEvent("paris", { pool: "tour", state: "paused" });
  await anteroom.createEvent("slow", { pacing: { slowMs: 1 }, routes: ["/slow"] });
  const board = await createBoard(anteroom, "league");
  const before = await scrape(anteroom);

  await anteroom.admit(EVENT, { count: 1 });
  await untilAdmitted(sale.waiters[0]);
  await board.write({ member: "ada", add: 1 });
  await sale.shopper.request(GUARDED);
  sale.origin.on("/slow", (_, response) => response.writeHead(503).end());
  const shoppers = await anteroom.queue("slow", 10);
  await Promise.all(shoppers.map(untilAdmitted));
  await eventually(async () => {
    await Promise.all(shoppers.map((shopper) => shopper.request("/slow")));
    return "slowedSince" in (await anteroom.stats("slow"));
  });
  return { sale, before, after: await scrape(anteroom) };
}

test("the dashboard, on a real sale", async (t) => {
  const { sale, before, after } = await playSale(t);
  const { text } = await sale.anteroom.admin("GET", "/metrics");

  await t.test(
    "every query gives a number, with the labels that its legend or its variable names",
    async () => {
      // Some queries are about objects that are down, so the sale is also shown as a second job, in which they are.
      await sale.inject({ Room: "errors", Pool: "errors" });
      const down = await scrape(sale.anteroom);
      const ofSecondJob = ({ series, values }) => ({
        series: series.replace('job="anteroom"', 'job="down"'),
        values,
      });
      const series = [...halfAnHour(before, after), ...halfAnHour(down, down).map(ofSecondJob)];

      const ofPanels = targets.map(({ expr, legendFormat }) => [
        expr,
        legendFormat.match(/(?<=\{\{)\w+/g),
      ]);
      const ofVariables = variables.map(({ query }) => {
        const [, selector, label] = query.match(/^label_values\((.+), (\w+)\)$/);
        return [selector, [label]];
      });
      const expected = [...ofPanels, ...ofVariables].map(([query, labels]) => {
        // NaN is not above anything, and a series that lacks a label matches the vector that has none.
        const numbers = `((${filledIn(query)}) > -Inf)`;
        const named = labels.map((label) => ` unless on (${label}) vector(1)`).join("");
        return [`group(${numbers}${named})`, ["{}"]];
      });
      assert.ok(expected.length > 40);
      await assertQueries(t, series, expected);
    },
  );

  await t.test("promtool finds nothing wrong with metrics of every kind", () =>
    run(["promtool", "check", "metrics"], { input: text }),
  );

  await t.test("the reference lists every metric, and the rules name no other", () => {
    const served = new Set(text.match(/(?<=^# TYPE )\w+/gm));
    const namedIn = (file) => readFileSync(file, "utf8").match(/(?<!:)\banteroom_\w+/g);
    assert.deepEqual(new Set(namedIn(join(ROOT, "docs/reference/monitoring.md"))), served);
    assert.deepEqual(
      namedIn(join(EXAMPLES, "alerts.yml")).filter((name) => !served.has(name)),
      [],
    );
  });
});
