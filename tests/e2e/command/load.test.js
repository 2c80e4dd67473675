// `anteroom load`, against the real Worker.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, test } from "node:test";
import { startAnteroom } from "../../support/anteroom.js";
import { eventually, sleep } from "../../support/eventually.js";
import { startNetwork } from "../../support/network/index.js";
import {
  COMMAND,
  aimedAt,
  assertEnds,
  runCommand,
  startCommand,
} from "../../support/programs/command.js";
import { temporaryFolder } from "../../support/programs/make.js";
import { run } from "../../support/programs/program.js";
import { addColleague } from "../../support/team.js";
import { CROWDS, startStandIn } from "./load-stand-ins.js";
import { startProxy } from "./proxy.js";

const ALL_KEPT = { cap: true, rate: true, order: true, place: true };

async function deploy(t) {
  const anteroom = await startAnteroom();
  t.after(() => anteroom.stop());
  return anteroom;
}

/** With `--json`, the results are in `json`. */
async function load(t, anteroom, options, env) {
  const cwd = await temporaryFolder(t);
  const ended = await runCommand(anteroom, ["load", ...options.split(" ")], { cwd, env });
  const page = await readFile(join(cwd, ".state/load-report.html"), "utf8").catch(() => "");
  return { ...ended, page, json: JSON.parse(ended.output.match(/^\{.*/m)?.[0] ?? null) };
}

const eventsOf = async (anteroom) => (await anteroom.admin("GET", "/events")).json.events;

const untilJoined = (anteroom) =>
  eventually(async () => {
    const [{ id }] = await eventsOf(anteroom);
    return (await anteroom.stats(id)).joined > 0 && id;
  });

test("load passes on a network of many isolates with delay, and touches nothing else", async (t) => {
  const { anteroom, origin } = await startNetwork(t);
  await anteroom.createEvent("real", { routes: ["/*"] });
  const ended = await load(t, anteroom, "--visitors 200 --cap 20 --seconds 25 --json");
  assertEnds(ended, 0, /will cost about \$\d[^]*\d+% \d+ waiting/);

  const { promises, joined, admitted, gaveUp, latencyMs, objects } = ended.json;
  assert.deepEqual(promises, ALL_KEPT);
  assert.equal(joined, 200);
  assert.ok(admitted > 20 && gaveUp > 0, ended.output);
  // Each join crosses the network to the Room and back.
  assert.ok(latencyMs.join.p50 >= 200 && latencyMs.socket.count > 0, ended.output);
  assert.ok(objects.relayCalls >= latencyMs.socket.count && objects.roomCalls > 0, ended.output);

  assert.deepEqual(origin.requests, []);
  assert.equal((await eventsOf(anteroom)).length, 1);
  assert.equal((await anteroom.stats("real")).joined, 0);
  assert.doesNotMatch(ended.output + ended.page, new RegExp(`${anteroom.env.ADMIN_TOKEN}|eyJ`));
});

describe("load", { concurrency: 3 }, () => {
  for (const [promise, crowd] of Object.entries(CROWDS)) {
    test(`fails, and names the promise, if a deployment breaks ${promise}`, async (t) => {
      const anteroom = await deploy(t);
      const env = { ANTEROOM_URL: await startStandIn(t, anteroom, promise) };
      const ended = await load(t, anteroom, `${crowd} --json`, env);
      assertEnds(ended, 1);
      assert.deepEqual(ended.json.promises, { ...ALL_KEPT, [promise]: false }, ended.output);
      assert.match(ended.page, new RegExp(`It broke the promise of ${promise}\\.`, "i"));
      assert.deepEqual(await eventsOf(anteroom), []);
    });
  }

  test("does not pass a deployment that turns everyone away, and shows its words as text", async (t) => {
    const anteroom = await deploy(t);
    const body = () => JSON.stringify({ code: "<img src=x>\x1b[2J" });
    const url = await startProxy(t, anteroom, { rewrite: { path: /\/join$/, body } });
    const ended = await load(t, anteroom, "--visitors 5 --seconds 2", { ANTEROOM_URL: url });
    assertEnds(ended, 1, /5 requests failed with 200 <img[^]*Failed\. Nobody got in/);
    assert.ok(!ended.output.includes("\x1b") && !ended.page.includes("<img"));
  });

  test("goes on through a restart, and counts the requests that failed", async (t) => {
    const anteroom = await deploy(t);
    const playing = load(t, anteroom, "--visitors 100 --cap 10 --seconds 20 --within 10 --json");
    await untilJoined(anteroom);
    await anteroom.kill();
    await sleep(1000);
    await anteroom.restart();
    const ended = await playing;
    assertEnds(ended, 0);
    assert.ok(ended.json.failures.ECONNREFUSED > 0 && ended.json.failed > 0, ended.output);
    assert.match(ended.page, /No promise was broken, but \d+ of \d+ requests failed/);
  });

  test("deletes its event after Ctrl-C", async (t) => {
    const anteroom = await deploy(t);
    const { stop } = startCommand(t, anteroom, ["load"], { cwd: await temporaryFolder(t) });
    await untilJoined(anteroom);
    assert.deepEqual(await stop("SIGINT"), [2, null]);
    assert.deepEqual(await eventsOf(anteroom), []);
  });

  test("blames no promise if someone deletes its event", async (t) => {
    const anteroom = await deploy(t);
    const playing = load(t, anteroom, "--visitors 20 --cap 2 --seconds 15 --within 5");
    await anteroom.admin("DELETE", `/events/${await untilJoined(anteroom)}`);
    assertEnds(await playing, 2, /load-\w+ was deleted during the run/);
  });

  test("says so if this machine runs out of connections", async (t) => {
    const anteroom = await deploy(t);
    const options = { cwd: await temporaryFolder(t), env: aimedAt(anteroom) };
    const script = 'ulimit -n 100 && exec "$0" "$1" load --visitors 300 --seconds 5 --within 0';
    const { output } = await run("/bin/sh", ["-c", script, process.execPath, COMMAND], options);
    assert.match(output, /The sending machine was the limit.*EMFILE.*--k6/);
  });

  test("says so if this machine falls behind", async (t) => {
    const anteroom = await deploy(t);
    const args = "load --visitors 50 --seconds 12 --within 10".split(" ");
    const { child, untilLine } = startCommand(t, anteroom, args, { cwd: await temporaryFolder(t) });
    await untilJoined(anteroom);
    child.kill("SIGSTOP");
    await sleep(2000);
    child.kill("SIGCONT");
    await untilLine(/The sending machine was the limit.*too busy/);
  });

  test("sends no visitor without an operator's token, past its limits, or in a dry run", async (t) => {
    const anteroom = await deploy(t);
    const paths = [];
    const url = await startProxy(t, anteroom, { before: ({ url }) => void paths.push(url) });
    const reader = await addColleague(anteroom, { name: "grafana", role: "reader" });
    const refusals = [
      ["--seconds 5", /forbidden/, { ANTEROOM_TOKEN: reader.token }],
      ["--seconds 5", /unauthorized/, { ANTEROOM_TOKEN: "wrong" }],
      ["--visitors 50001", /up to 50,000 visitors.*--k6/],
      ["--seconds 3601", /from 1 to 3600/],
      ["--seconds 10 --within 10", /--within must be less/],
      [`--report ${COMMAND}/report.html`, /cannot write the report/],
    ];
    for (const [options, cause, env] of refusals) {
      assertEnds(await load(t, anteroom, options, { ANTEROOM_URL: url, ...env }), 2, cause);
    }
    const dry = await load(t, anteroom, "--visitors 50000 --dry-run", { ANTEROOM_URL: url });
    assertEnds(dry, 0, /will cost about \$\d[^]*Free plan/);
    assert.ok(paths.length > 0 && paths.every((path) => path.includes("/admin/")), `${paths}`);
    assert.deepEqual(await eventsOf(anteroom), []);
  });
});
