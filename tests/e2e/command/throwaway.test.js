// The event that `doctor` and `load` make for one run is deleted, however that run ends.

import assert from "node:assert/strict";
import { once } from "node:events";
import { describe, test } from "node:test";
import { startSite } from "../../support/index.js";
import { lineFinder, start } from "../../support/programs/program.js";
import { firstOf, startProxy } from "./proxy.js";

const { anteroom } = await startSite();

const moduleOf = (name) => JSON.stringify(import.meta.resolve(`../../../cli/${name}.js`));
const WAITS = `signal.onabort = () => console.error("aborted");
  setInterval(() => console.log("running"), 20);
  await new Promise(() => {});`;

let count = 0;

/** Starts a program whose work with the event is the code in `use`. */
async function startRun(t, use, fault = {}, id = `run-${count++}`) {
  const program = `import { Api } from ${moduleOf("api")};
    import { withThrowaway } from ${moduleOf("throwaway")};
    const use = async (signal) => { ${use} };
    console.log(await withThrowaway(Api.fromEnvironment(), "${id}", { ratePerMinute: 0 }, use));`;
  const ANTEROOM_URL = await startProxy(t, anteroom, fault);
  const env = { ANTEROOM_URL, ANTEROOM_TOKEN: anteroom.env.ADMIN_TOKEN };
  const args = ["--input-type=module", "--eval", program];
  const run = start(t, process.execPath, args, { env, stdio: "pipe" });
  return {
    ...run,
    id,
    untilError: lineFinder(run.child.stderr),
    status: once(run.child, "exit").then(([status]) => status),
    exists: async () => (await anteroom.admin("GET", `/events/${id}`)).status === 200,
  };
}

/** The work, the proxy's fault and the exit status. */
const ENDINGS = {
  "work that is done": ["", {}, 0],
  "an error": ['throw new Error("slip")', {}, 1],
  "an error that nothing catches": [`Promise.reject(new Error("slip")); ${WAITS}`, {}, 2],
  "a lost reply to the PUT": ["", { losesReply: firstOf("PUT") }, 1],
  "a lost reply to the DELETE": ["", { losesReply: firstOf("DELETE") }, 0],
  "two deletions that fail": ["", { blocks: firstOf("DELETE", 2) }, 0],
};

describe("a throwaway event", { concurrency: 3 }, () => {
  for (const [ending, [use, fault, status]] of Object.entries(ENDINGS)) {
    test(`is gone after ${ending}`, async (t) => {
      const run = await startRun(t, use, fault);
      assert.equal(await run.status, status);
      assert.equal(await run.exists(), false);
      const { entries } = (await anteroom.admin("GET", `/audit?event=${run.id}`)).json;
      assert.deepEqual(
        entries.map(({ action }) => action),
        ["delete", "put"],
      );
    });
  }

  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    test(`is gone after ${signal}, also if that comes twice`, async (t) => {
      const before = ({ method }) => method === "DELETE" && run.child.kill(signal);
      const run = await startRun(t, WAITS, { before });
      await run.untilLine(/running/);
      assert.ok(await run.exists());
      assert.deepEqual(await run.stop(signal), [2, null]);
      await run.untilError(/aborted/);
      assert.equal(await run.exists(), false);
    });
  }

  test("is gone after a signal that comes while it is being made", async (t) => {
    const before = ({ method }) => method === "PUT" && run.child.kill("SIGINT");
    const run = await startRun(t, WAITS, { before });
    assert.equal(await run.status, 2);
    assert.equal(await run.exists(), false);
  });

  test("is gone after the reader of the output has ended", async (t) => {
    const run = await startRun(t, WAITS);
    await run.untilLine(/running/);
    run.child.stdout.destroy();
    assert.equal(await run.status, 2);
    assert.equal(await run.exists(), false);
  });

  test("is named if it cannot be deleted", async (t) => {
    const run = await startRun(t, WAITS, { blocks: firstOf("DELETE", Infinity) });
    await run.untilLine(/running/);
    assert.deepEqual(await run.stop("SIGINT"), [2, null]);
    await run.untilError(new RegExp(`delete the event ${run.id} by hand`));
  });

  test("neither replaces nor deletes an event that exists", async (t) => {
    await anteroom.createEvent("taken", { title: "Ours" });
    const run = await startRun(t, "", {}, "taken");
    await run.untilError(/that id is taken/);
    await run.status;
    assert.equal((await anteroom.admin("GET", "/events/taken")).json.title, "Ours");
  });
});
