// The Prometheus metrics: well formed, and true.

import assert from "node:assert/strict";
import { test } from "node:test";
import { STILL, assertProblem, eventually, hold, startSite } from "../../support/index.js";
import { run } from "../../support/programs/programs.js";
import { startSale, untilAdmitted } from "../../support/sale.js";

const { anteroom } = await startSite();
await anteroom.createEvent("sale", STILL);
await anteroom.createEvent("quiet", { ...STILL, maxActive: 20, stock: 300 });
const visitors = await anteroom.queue("sale", 5);
await anteroom.admit("sale", { count: 3 });
for (const visitor of visitors.slice(0, 3)) await untilAdmitted(visitor);
await visitors[0].leave();
for (let times = 0; times < 4; times++) await anteroom.visitor("sale").call("GET", "status");

/** Values by series, as in `anteroom_waiting{event="sale"}`. */
async function scrape(query = "", from = anteroom) {
  const { text } = await from.admin("GET", `/metrics${query}`);
  const samples = text.matchAll(/^(anteroom_\S+) (\S+)$/gm);
  return Object.fromEntries(samples.map(([, series, value]) => [series, Number(value)]));
}

test("the metrics count what happened in each event", async (t) => {
  await hold(t, "socket", visitors[4]);
  const expected = {
    'anteroom_room_up{event="sale"}': 1,
    'anteroom_joined_total{event="sale"}': 5,
    'anteroom_admitted_total{event="sale"}': 3,
    'anteroom_released_total{event="sale"}': 1,
    'anteroom_missed_total{event="sale"}': 0,
    'anteroom_waiting{event="sale"}': 2,
    'anteroom_active{event="sale"}': 2,
    'anteroom_offered{event="sale"}': 0,
    'anteroom_held_connections{event="sale"}': 1,
    'anteroom_refusals_total{event="sale",code="invalid_ticket"}': 4,
    'anteroom_wait_seconds_count{event="sale"}': 3,
    'anteroom_state{event="sale",state="open"}': 1,
    'anteroom_state{event="sale",state="paused"}': 0,
    'anteroom_joined_total{event="quiet"}': 0,
    'anteroom_max_active{event="quiet"}': 20,
    'anteroom_stock{event="quiet"}': 300,
  };
  await eventually(async () => assert.partialDeepStrictEqual(await scrape(), expected));
});

test("the Room's latency is a histogram of the calls that relays made", async () => {
  const series = Object.entries(await scrape("?event=sale"));
  const values = (part) =>
    series
      .filter(([name]) => name.startsWith(`anteroom_room_latency_seconds_${part}`))
      .map(([, value]) => value);
  const [buckets, [count]] = [values("bucket"), values("count")];
  assert.ok(count > 0);
  assert.equal(buckets.at(-1), count);
  assert.ok(buckets.every((value, index) => value >= (buckets[index - 1] ?? 0)));
});

test("promtool finds nothing wrong with the metrics", async () => {
  const { text, headers } = await anteroom.admin("GET", "/metrics");
  assert.match(headers["content-type"], /^text\/plain/);
  assert.match(text, /^anteroom_waiting\{/m);
  await run(["promtool", "check", "metrics"], { input: text });
});

test("a scrape can ask for one event", async () => {
  const events = Object.keys(await scrape("?event=quiet")).map((it) => it.match(/event="(\w+)/)[1]);
  assert.deepEqual(new Set(events), new Set(["quiet"]));
  assertProblem(await anteroom.admin("GET", "/metrics?event=nothing"), 404, "unknown_event");
});

test("a Room that does not answer is reported as down, not as empty", async (t) => {
  const sale = await startSale(t);
  await sale.inject({ Room: "errors" });
  assert.deepEqual(await scrape("", sale.anteroom), { 'anteroom_room_up{event="sale"}': 0 });
});

test("no counter falls when a pushed token lapses", async (t) => {
  await anteroom.createEvent("lapse", { ratePerMinute: 0, turnSeconds: 3 });
  const [visitor] = await anteroom.queue("lapse", 1);
  const scrapes = [];
  const scrapeUntilNoneActive = () =>
    eventually(async () => {
      scrapes.push(await scrape("?event=lapse"));
      return scrapes.at(-1)['anteroom_active{event="lapse"}'] === 0;
    });

  await anteroom.admit("lapse", { count: 5 });
  // The first lapse leaves the ticket late, and the second ends it.
  for (let lapse = 0; lapse < 2; lapse++) {
    await (await hold(t, "socket", visitor)).until({ status: "ADMITTED" });
    await scrapeUntilNoneActive();
  }

  for (const [index, earlier] of scrapes.slice(0, -1).entries()) {
    for (const series of Object.keys(earlier).filter((name) => name.includes("_total{"))) {
      const [from, to] = [earlier[series], scrapes[index + 1][series]];
      assert.ok(to >= from, `${series} fell from ${from} to ${to}`);
    }
  }
});
