// `doctor`, behind a proxy that has one fault at a time.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { newSigningKey } from "../../../scripts/lib/secrets.js";
import { runCommand, startCommand } from "../../support/programs/command.js";
import { startAnteroom, startSite } from "../../support/index.js";
import { startProxy } from "./proxy.js";

const { anteroom, origin } = await startSite();
await anteroom.createEvent("sale", {
  routes: ["/tickets/*", "/tour/*/buy?id=*", "*.elsewhere.test/*"],
});
await anteroom.createEvent("later", {
  routes: ["/later"],
  priority: 1,
  guardFrom: "2999-01-01T00:00:00Z",
});

/** The names of the checks that fail. Each must say how to fix it. */
async function failures(site, env) {
  const { status, output } = await runCommand(site, ["doctor"], { env });
  const failed = [...output.matchAll(/^FAIL {2}([\w ]+).*\n {6}\S/gm)].map(([, name]) => name);
  assert.equal(status, failed.length > 0 ? 1 : 0, output);
  return [...new Set(failed)];
}

const goesRound = (path) => ({
  target: (url) => (url.startsWith(path) ? origin.url : anteroom.url),
});

const FAULTS = {
  Worker: goesRound("/"),
  Gate: goesRound("/tour"),
  "Gate, before its sale": goesRound("/later"),
  Cache: { keeps: /^\/later/ },
  "Cache, filled before the sale": {
    headers: (headers, url) => url === "/tickets/" && (headers["x-cache"] = "Hit from cdn"),
  },
  Cookies: { headers: (headers) => delete headers["set-cookie"] },
  Clock: {
    rewrite: {
      path: /join$/,
      body: (text) =>
        JSON.stringify({ ...JSON.parse(text), serverTime: new Date(Date.now() + 60_000) }),
    },
  },
  JWKS: {
    rewrite: {
      path: /jwks/,
      body: () => JSON.stringify({ keys: [{ ...newSigningKey(), d: undefined }] }),
    },
  },
  Socket: { blocksSockets: true },
  Stream: { rewrite: { path: /stream$/, body: (text) => text } },
  Admission: { target: (url) => (url.endsWith("/admit") ? origin.url : anteroom.url) },
};

describe("doctor", { concurrency: 3 }, () => {
  for (const [name, fault] of Object.entries(FAULTS)) {
    test(`finds the fault under ${name}, and no other`, async (t) => {
      const ANTEROOM_URL = await startProxy(t, anteroom, fault);
      assert.deepEqual(await failures(anteroom, { ANTEROOM_URL }), [name.split(",")[0]]);
    });
  }

  test("finds a wrong token, and a secret that is missing", async (t) => {
    assert.deepEqual(await failures(anteroom, { ANTEROOM_TOKEN: "wrong" }), ["Token"]);
    const json = { name: "one-sale", role: "operator", events: ["sale"] };
    const { token } = (await anteroom.admin("POST", "/tokens", { json })).json;
    assert.deepEqual(await failures(anteroom, { ANTEROOM_TOKEN: token }), ["Token"]);
    const keyless = await startAnteroom({ origin, env: { SIGNING_KEYS: undefined } });
    t.after(() => keyless.stop());
    assert.deepEqual(await failures(keyless), ["Secrets"]);
  });
});

async function assertNothingLeft() {
  const { events } = (await anteroom.admin("GET", "/events")).json;
  assert.deepEqual(events.map(({ id }) => id).sort(), ["later", "sale"]);
}

test("doctor passes a sound deployment, takes no place, and leaves nothing behind", async (t) => {
  // Some caches say so of what they have just passed on.
  const ANTEROOM_URL = await startProxy(t, anteroom, { headers: (headers) => (headers.age = "0") });
  assert.deepEqual(await failures(anteroom, { ANTEROOM_URL }), []);
  assert.equal((await anteroom.stats("sale")).joined, 0);
  await assertNothingLeft();
});

for (const signal of ["SIGINT", "SIGHUP"]) {
  test(`doctor deletes its event on ${signal}, also if that comes twice`, async (t) => {
    let hasRepeated = false;
    function before({ method }) {
      if (method !== "DELETE" || hasRepeated) return;
      hasRepeated = true;
      doctor.stop(signal);
    }
    const ANTEROOM_URL = await startProxy(t, anteroom, { ...FAULTS.Stream, before });
    const doctor = startCommand(t, anteroom, ["doctor"], { env: { ANTEROOM_URL } });
    await doctor.untilLine(/^ok +Joining/);
    assert.deepEqual(await doctor.stop(signal), [2, null]);
    assert.ok(hasRepeated);
    await assertNothingLeft();
  });
}
