// A board's stats and Prometheus metrics: well formed, and true.

import assert from "node:assert/strict";
import { test } from "node:test";
import { STILL, assertProblem, createBoard, eventually, startSite } from "../../support/index.js";
import { run } from "../../support/programs/programs.js";
import { wrappedWorker } from "../../support/workers/wrapped.js";

const worker = wrappedWorker("faulty-worker.js");
const { anteroom } = await startSite({ worker, env: { FAULTS: "{}" } });
await anteroom.createEvent("sale", STILL);
await createBoard(anteroom, "quiet");
const board = await createBoard(anteroom, "league");
for (const member of ["a", "b", "a"]) await board.write({ member, add: 1 });

/** Values by series, as in `anteroom_board_members{board="league"}`. */
async function scrape(query = "") {
  const { text } = await anteroom.admin("GET", `/metrics${query}`);
  const samples = text.matchAll(/^(anteroom_\S+) (\S+)$/gm);
  return Object.fromEntries(samples.map(([, series, value]) => [series, Number(value)]));
}

test("the stats and the metrics count what happened on each board", async (t) => {
  const viewers = [await board.watch(t), await board.watch(t, { query: "?resync=1" })];
  const { revision } = await board.write({ member: "c", add: 1 });
  for (const viewer of viewers) await viewer.until({ boardRevision: revision });

  const counts = { members: 3, writes: 4, viewers: 2, messages: 4, snapshots: 2, resyncs: 1 };
  await eventually(async () => assert.partialDeepStrictEqual(await board.stats(), counts));
  const series = await scrape();
  assert.partialDeepStrictEqual(series, {
    'anteroom_board_up{board="league"}': 1,
    'anteroom_board_members{board="league"}': 3,
    'anteroom_board_viewers{board="league"}': 2,
    'anteroom_board_writes_total{board="league"}': 4,
    'anteroom_board_messages_total{board="league"}': 4,
    'anteroom_board_snapshots_total{board="league"}': 2,
    'anteroom_board_resyncs_total{board="league"}': 1,
    'anteroom_board_write_latency_seconds_count{board="league"}': 4,
    'anteroom_board_writes_total{board="quiet"}': 0,
  });
  assert.ok(series['anteroom_board_calls_total{board="league"}'] >= 4);
  assert.ok(series['anteroom_board_rows_written_total{board="league"}'] >= 4);

  for (const { socket } of viewers) socket.close();
  await eventually(async () => (await board.stats()).viewers === 0);
});

test("promtool finds nothing wrong with boards and events together", async () => {
  const { text } = await anteroom.admin("GET", "/metrics");
  assert.match(text, /^anteroom_waiting\{/m);
  assert.match(text, /^anteroom_board_write_latency_seconds_bucket\{/m);
  await run(["promtool", "check", "metrics"], { input: text });
});

test("a scrape can ask for one board, or for one event and no board", async () => {
  const subjects = async (query) =>
    new Set(Object.keys(await scrape(query)).map((it) => it.match(/(board|event)="\w+"/)[0]));
  assert.deepEqual(await subjects("?board=quiet"), new Set(['board="quiet"']));
  assert.deepEqual(await subjects("?event=sale"), new Set(['event="sale"']));
  assertProblem(await anteroom.admin("GET", "/metrics?board=nothing"), 404, "unknown_board");
});

test("a Board that does not answer is reported as down, not as empty", async () => {
  await anteroom.request("/_faults", { method: "PUT", json: { Board: "errors" } });
  assert.deepEqual(await scrape("?board=league"), { 'anteroom_board_up{board="league"}': 0 });
});
