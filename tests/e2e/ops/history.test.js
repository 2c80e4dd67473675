// An event's history, as JSON and as CSV. A test may straddle a minute, so claims are about sums.

import assert from "node:assert/strict";
import { test } from "node:test";
import { STILL, assertProblem, eventually, startSite } from "../../support/index.js";
import { run } from "../../support/programs/programs.js";
import { untilAdmitted } from "../../support/sale.js";

const { anteroom } = await startSite();
const history = (event, query = "", options) =>
  anteroom.admin("GET", `/events/${event}/history${query}`, options);
const minutesOf = async (event) => (await history(event)).json.minutes;
const sum = (rows, pick) => rows.reduce((total, row) => total + Number(pick(row) ?? 0), 0);
const changesIn = (minutes) => Object.assign({}, ...minutes.map(({ changes }) => changes));

/** Rows as a stock CSV reader sees them. */
async function parseCsv(input) {
  const script = "import csv, json, sys; print(json.dumps(list(csv.DictReader(sys.stdin))))";
  return JSON.parse(await run(["python", "-c", script], { input }));
}

const startedAt = Date.now();
await anteroom.createEvent("sale", STILL);
const [shopper] = await anteroom.queue("sale", 3);
await anteroom.admit("sale", { count: 1 });
await untilAdmitted(shopper);
await shopper.leave();
await anteroom.visitor("sale").call("GET", "status");
await anteroom.patch("sale", { maxActive: 7 });
await eventually(async () => (await minutesOf("sale")).some((it) => it.refusals.invalid_ticket));

test("history has the counts, waits, refusals and changes of each minute", async () => {
  const minutes = await minutesOf("sale");
  const totals = ["joined", "admitted", "missed", "released"].map((name) =>
    sum(minutes, (minute) => minute[name]),
  );
  assert.deepEqual(totals, [3, 1, 0, 1]);
  assert.partialDeepStrictEqual(minutes.at(-1), { waiting: 2, active: 0 });
  assert.equal(
    sum(minutes, ({ refusals }) => refusals.invalid_ticket),
    1,
  );
  assert.equal(changesIn(minutes).maxActive, 7);

  const { waitMeanMs, waitMaxMs } = minutes.find(({ admitted }) => admitted);
  assert.equal(waitMeanMs, waitMaxMs);
  assert.ok(Number.isInteger(waitMaxMs) && waitMaxMs <= Date.now() - startedAt + 1000);
});

test("the CSV says what the JSON does", async () => {
  const [first] = await minutesOf("sale");
  const asked = [["?format=csv"], ["", { headers: { Accept: "text/csv" } }]];
  for (const [query, options] of asked) {
    const { text, headers } = await history("sale", query, options);
    assert.match(headers["content-type"], /^text\/csv/);
    const rows = await parseCsv(text);
    assert.deepEqual(new Set(Object.keys(rows[0])), new Set(Object.keys(first)));
    assert.partialDeepStrictEqual(rows[0], { time: first.time, joined: String(first.joined) });
    assert.ok(rows.some(({ refusals }) => refusals === "invalid_ticket=1"));
  }
});

test("a formula stays text in the CSV", async () => {
  await anteroom.createEvent("formula", STILL);
  await anteroom.patch("formula", { title: "=1+1", message: '",=SUM(A1:A9)\r\n@A1;+A2\t-A3' });
  const rows = await parseCsv((await history("formula", "?format=csv")).text);
  assert.ok(rows.some(({ changes }) => changes.includes("=SUM(A1:A9)")));
  for (const row of rows) {
    assert.ok(!Object.hasOwn(row, "null"), "the text spilled into another column");
    for (const cell of Object.values(row)) assert.doesNotMatch(cell, /^\s*[=+\-@]/);
  }
});

test("history records that a secret's section changed, and never the secret", async () => {
  const secret = "a-secret-that-history-must-not-keep";
  await anteroom.createEvent("secret", STILL);
  await anteroom.patch("secret", { invites: { secret }, originAccess: { secret } });
  const changes = changesIn(await minutesOf("secret"));
  assert.ok("invites" in changes && "originAccess" in changes);
  assert.ok(!JSON.stringify(changes).includes(secret));
});

test("a span outside 1 minute to 7 days is refused", async () => {
  assert.equal((await history("sale", "?minutes=10080")).status, 200);
  for (const minutes of ["0", "10081", "-1", "soon"]) {
    assertProblem(await history("sale", `?minutes=${minutes}`), 400, "invalid_request");
  }
});

test("history outlives a crash, and not a reset", async () => {
  const joined = async () => sum(await minutesOf("sale"), (minute) => minute.joined);
  await anteroom.restart();
  assert.equal(await joined(), 3);
  await anteroom.reset("sale");
  assert.equal(await joined(), 0);
});
