// The script that `anteroom load --k6` writes, under k6.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, test } from "node:test";
import { startAnteroom } from "../../support/anteroom.js";
import { assertEnds, runCommand } from "../../support/programs/command.js";
import { temporaryFolder } from "../../support/programs/make.js";
import { run } from "../../support/programs/program.js";
import { CROWDS, startStandIn } from "./load-stand-ins.js";

/** k6's exit status when a threshold is crossed. */
const CROSSED = 99;

/** Writes the script, and resolves to a function that runs it with more of k6's options. */
async function prepare(t, crowd, promise) {
  const anteroom = await startAnteroom();
  t.after(() => anteroom.stop());
  const cwd = await temporaryFolder(t);
  const url = promise ? await startStandIn(t, anteroom, promise) : anteroom.url;
  const args = ["load", "--k6", "crowd.js", ...crowd.split(" ")];
  assertEnds(await runCommand(anteroom, args, { cwd, env: { ANTEROOM_URL: url } }), 0, /k6 run/);
  const script = await readFile(join(cwd, "crowd.js"), "utf8");
  assert.ok(!script.includes(anteroom.env.ADMIN_TOKEN));

  const k6 = (options = [], token = anteroom.env.ADMIN_TOKEN) =>
    // An empty address turns off k6's control server, whose port two runs would contend for.
    run("k6", ["run", "--quiet", "--no-usage-report", "--address=", ...options, "crowd.js"], {
      cwd,
      env: { PATH: process.env.PATH, HOME: cwd, ANTEROOM_TOKEN: token },
    });
  return { anteroom, k6 };
}

const counted = ({ output }, name) => Number(output.match(new RegExp(`${name}\\.*: (\\d+)`))?.[1]);

describe("the k6 script", { concurrency: 3 }, () => {
  test("plays one crowd on one event as two segments, and deletes the event", async (t) => {
    const { anteroom, k6 } = await prepare(t, "--visitors 320 --cap 30 --seconds 20");
    const segments = await Promise.all(
      ["0:1/2", "1/2:1"].map((segment) =>
        k6([`--execution-segment=${segment}`, "--execution-segment-sequence=0,1/2,1"]),
      ),
    );
    for (const segment of segments) {
      assertEnds(segment, 0);
      assert.equal(counted(segment, "visitors_joined"), 160, segment.output);
      assert.ok(counted(segment, "visitors_admitted") > 0, segment.output);
    }
    const { entries } = (await anteroom.admin("GET", "/audit")).json;
    assert.equal(entries.length, 2, JSON.stringify(entries));
    assert.deepEqual((await anteroom.admin("GET", "/events")).json.events, []);
  });

  for (const [promise, crowd] of Object.entries(CROWDS)) {
    test(`fails if a deployment breaks ${promise}`, async (t) => {
      const { k6 } = await prepare(t, crowd, promise);
      assertEnds(await k6(), CROSSED, new RegExp(`The promise of ${promise} was broken`));
    });
  }

  test("sends no visitor without an operator's token", async (t) => {
    const { k6 } = await prepare(t, "--visitors 10");
    const ended = await k6([], "wrong");
    assert.notEqual(ended.status, 0);
    assert.match(ended.output, /cannot make the event: .*token/i);
    assert.doesNotMatch(ended.output, /visitors_joined/);
  });
});
