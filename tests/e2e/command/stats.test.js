// `stats`, and the slips that any command can meet.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertEnds, runCommand, startCommand } from "../../support/programs/command.js";
import { startSite } from "../../support/index.js";
import { startProxy } from "./proxy.js";

const { anteroom, origin } = await startSite();

test("stats prints a table or JSON", async () => {
  await anteroom.createEvent("figures", { ratePerMinute: 0 });
  await anteroom.queue("figures", 3);
  assertEnds(await runCommand(anteroom, ["stats", "figures"]), 0, /Waiting.*\nfigures +3 +0 +3/);
  const { output } = await runCommand(anteroom, ["stats", "--json"]);
  assert.equal(JSON.parse(output).figures.waiting, 3);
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
