// Files of settings: what they take from the environment, and how their mistakes are reported.

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, test } from "node:test";
import { readEventFiles } from "../../../cli/settings/files.js";
import { INVITE_SECRET, makeInvite, startSite } from "../../support/index.js";
import { assertEnds } from "../../support/programs/command.js";
import { temporaryFolder } from "../../support/programs/make.js";
import { checkoutsFor } from "./checkout.js";

const { anteroom } = await startSite();
const inCheckout = checkoutsFor(anteroom);

const live = async (id) => (await anteroom.admin("GET", `/events/${id}`)).json;

/** Asserts that the command failed with one line for each pattern, in any order. */
function assertMistakes({ status, output }, patterns) {
  const lines = output.trim().split("\n");
  assert.deepEqual([status, lines.length], [2, patterns.length], output);
  for (const pattern of patterns) assert.match(output, new RegExp(`^anteroom: ${pattern}`, "m"));
}

describe("the files", { concurrency: 3 }, () => {
  test("must be there", async (t) => {
    for (const args of [["apply"], ["diff"], ["apply", "events"]])
      assertEnds(await inCheckout(t, args, {}), 2, /there is no event file.* in events/);
  });

  test("take a list's item from the environment, and it is never printed", async (t) => {
    const files = {
      list: { ratePerMinute: 1, bypass: { cidrs: ["192.0.2.0/24", { env: "OFFICE" }] } },
    };
    const applied = await inCheckout(t, ["apply"], files, { OFFICE: "198.51.100.0/24" });
    assertEnds(applied, 0, /bypass.cidrs: \(hidden\)\n/);
    assert.deepEqual((await live("list")).bypass.cidrs, ["192.0.2.0/24", "198.51.100.0/24"]);
    const refused = await inCheckout(t, ["apply"], files, { OFFICE: "198.51.100.x" });
    assertEnds(refused, 2, /cidrs\[1\]: "\(hidden\)" is not an address/);
    assert.doesNotMatch(applied.output + refused.output, /198\.51/);
  });

  test("take a secret without the line break that CI has added", async (t) => {
    const files = { ci: { ratePerMinute: 1, invites: { secret: { env: "KEY" }, required: true } } };
    assertEnds(await inCheckout(t, ["apply"], files, { KEY: `${INVITE_SECRET}\n` }), 0);
    const invite = await makeInvite("ci", "member");
    assert.equal((await anteroom.visitor("ci").tryJoin({ invite })).status, 200);
    assertEnds(await inCheckout(t, ["diff"], files, { KEY: `${INVITE_SECRET}\r\n` }), 0);
  });

  test("can be read with a stand-in for the variables that are not set", async (t) => {
    const file = join(await temporaryFolder(t), "sale.json");
    await writeFile(
      file,
      JSON.stringify({ title: { env: "UNSET_A" }, routes: [{ env: "UNSET_B" }] }),
    );
    assert.throws(() => readEventFiles([file]), /UNSET_A is not set\n.*UNSET_B is not set/);
    const [{ settings }] = readEventFiles([file], { standIn: "text" });
    assert.deepEqual(settings, { title: "text", routes: ["text"] });
  });

  test("have all three mistakes of one file reported", async (t) => {
    const three = { ratePerMinute: -1, colour: "red", routes: ["tickets"] };
    const patterns = ["ratePerMinute", "colour", "routes"].map(
      (name) => `events/three.json: ${name}`,
    );
    assertMistakes(await inCheckout(t, ["apply"], { three }), patterns);
  });

  test("have their mistakes reported in one run, whoever finds them, and none is applied", async (t) => {
    const files = {
      "../pools/slow": { ratePerMinute: -1 },
      broken: "{\n,\n}",
      good: { pool: "slow" },
      merged: '{"ratePerMinute": 1,\n"title": "a",\n"title": "b",\n"ratePerMinute": 2}',
      secrets: {
        ratePerMinute: 1,
        burst: 0,
        routes: [{ env: "ROUTE" }],
        invites: { secret: { env: "INVITES" } },
        originAccess: { secret: INVITE_SECRET },
        bypass: { header: { name: "X-Staff", secret: INVITE_SECRET } },
      },
    };
    assertMistakes(await inCheckout(t, ["apply"], files), [
      "pools/slow.json: ratePerMinute",
      "events/broken.json: is not JSON",
      "events/merged.json: line 3 repeats",
      "events/merged.json: line 4 repeats",
      "events/secrets.json: routes: the variable ROUTE",
      "events/secrets.json: invites.secret: the variable INVITES",
      "events/secrets.json: originAccess.secret: a secret comes from",
      "events/secrets.json: bypass.header.secret: a secret comes from",
      "events/secrets.json: burst",
    ]);
    assert.equal((await live("good")).code, "unknown_event");
  });

  test("are not each blamed for a wrong token", async (t) => {
    const files = { one: { ratePerMinute: 1 }, two: { ratePerMinute: 1 }, wrong: "[]" };
    assertMistakes(await inCheckout(t, ["diff"], files, { ANTEROOM_TOKEN: "wrong" }), [
      ".*unauthorized",
      "events/wrong.json: must hold one JSON object",
    ]);
  });
});
