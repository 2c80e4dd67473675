// `stats`, and the slips that any command can meet.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertEnds, runCommand, startCommand } from "../../support/programs/command.js";
import { eventually, startSite } from "../../support/index.js";
import { startProxy } from "./proxy.js";

const { anteroom, origin } = await startSite();

test("stats prints a table or JSON", async () => {
  await anteroom.createEvent("figures", { ratePerMinute: 0 });
  await anteroom.queue("figures", 3);
  assertEnds(await runCommand(anteroom, ["stats", "figures"]), 0, /Waiting.*\nfigures +3 +0 +3/);
  const { output } = await runCommand(anteroom, ["stats", "--json"]);
  assert.equal(JSON.parse(output).figures.waiting, 3);
});

test("stats shows each event's state, with its stock, its schedule and its pool", async () => {
  const [past, future] = ["2020-01-01T00:00:00Z", "2999-01-01T00:00:00Z"];
  for (const state of ["paused", "off"])
    await anteroom.admin("PUT", `/pools/is-${state}`, { json: { ratePerMinute: 1, state } });
  const cases = [
    [{}, "open"],
    [{ ratePerMinute: 0 }, "open (rate 0)"],
    [{ state: "paused" }, "paused"],
    [{ pool: "is-paused" }, "paused (pool is-paused)"],
    [{ state: "closed" }, "closed"],
    [{ closesAt: past }, "closed"],
    [{ stock: 0 }, "sold out"],
    [{ opensAt: future }, "not open yet"],
    [{ guardFrom: future }, "not open yet"],
    [{ guardUntil: past }, "finished"],
    [{ state: "off", guardFrom: future }, "off"],
    [{ pool: "is-off", guardFrom: future }, "off (pool is-off)"],
    [{ routes: [] }, "not guarding"],
  ];
  const ids = cases.map((_, index) => `state-${String.fromCharCode(97 + index)}`);
  for (const [index, [settings]] of cases.entries())
    await anteroom.createEvent(ids[index], { routes: [`/${ids[index]}`], ...settings });
  await eventually(async () => {
    const { output } = await runCommand(anteroom, ["stats", ...ids]);
    const rows = output.trim().split("\n").slice(1);
    assert.deepEqual(
      rows.map((row) => row.split(/ {2,}/).at(-1)),
      cases.map(([, state]) => state),
    );
  });
  const { output } = await runCommand(anteroom, ["stats", "state-c", "--json"]);
  const expected = {
    ...(await anteroom.stats("state-c")),
    state: "paused",
    flow: { code: "paused" },
  };
  delete expected.roomCalls;
  delete expected.rowsWritten;
  assert.partialDeepStrictEqual(JSON.parse(output)["state-c"], expected);
});

test("stats still shows the figures if the state cannot be had", async (t) => {
  await anteroom.createEvent("unknown");
  const blocks = ({ url }) => url.endsWith("/readiness");
  const env = { ANTEROOM_URL: await startProxy(t, anteroom, { blocks }) };
  assertEnds(await runCommand(anteroom, ["stats", "unknown"], { env }), 0, /unknown +0 .*\?\n$/);
});

test("a watch follows the figures, and outlasts an outage", async (t) => {
  await anteroom.createEvent("watched", { ratePerMinute: 0 });
  let target = anteroom;
  const ANTEROOM_URL = await startProxy(t, anteroom, { target: () => target.url });
  const args = ["stats", "watched", "--json", "--watch", "--every", "1"];
  const watch = startCommand(t, anteroom, args, { env: { ANTEROOM_URL } });
  await watch.untilLine(/"joined":0/);
  target = origin;
  await watch.untilError(/not as Anteroom does/);
  await anteroom.queue("watched", 2);
  target = anteroom;
  assert.equal(JSON.parse(await watch.untilLine(/"joined":2/)).watched.joined, 2);
});

test("a slip is a 2, with its cause", async () => {
  const withUrl = (ANTEROOM_URL) => runCommand(anteroom, ["stats"], { env: { ANTEROOM_URL } });
  assertEnds(await runCommand(anteroom, ["stats", "nothing"]), 2, /nothing/);
  assertEnds(await runCommand(anteroom, ["stats", "--every", "0"]), 2, /whole number/);
  assertEnds(await runCommand(anteroom, ["aply"]), 2, /Did you mean apply/);
  assertEnds(await withUrl(""), 2, /ANTEROOM_URL/);
  assertEnds(await withUrl("http://shop.invalid"), 2, /https:/);
});
