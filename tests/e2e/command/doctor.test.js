// `doctor`, with one fault at a time. Every check that it has must fail for one of them.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { CHECKS } from "../../../cli/doctor/checkup.js";
import manifest from "../../../package.json" with { type: "json" };
import { newSigningKey } from "../../../scripts/lib/secrets.js";
import { assertEnds, runCommand, startCommand } from "../../support/programs/command.js";
import { startProxy } from "./proxy.js";
import { failedChecks, startShop } from "./shop.js";

const goesRound = (pattern) => ({
  proxy: ({ anteroom, origin }) => ({
    target: (url) => (pattern.test(url) ? origin.url : anteroom.url),
  }),
});
const behind = (fault) => ({ proxy: () => fault });
const rewriting = (path, changes) =>
  behind({
    rewrite: { path, body: (text) => JSON.stringify({ ...JSON.parse(text), ...changes() }) },
  });
const answering = (status) => ({
  prepare: ({ serve }) => serve("/tickets/", (response) => response.writeHead(status).end()),
});
const patched = (changes) => ({ prepare: ({ anteroom }) => anteroom.patch("sale", changes) });

/** The part of a name before any comma is the check that must fail. */
const FAULTS = {
  Worker: goesRound(/^/),
  Secrets: { variables: { SIGNING_KEYS: undefined } },
  "Token, a wrong one": { prepare: ({ env }) => (env.ANTEROOM_TOKEN = "wrong") },
  "Token, one for a single event": {
    async prepare({ anteroom, env }) {
      const json = { name: "one-sale", role: "operator", events: ["sale"] };
      env.ANTEROOM_TOKEN = (await anteroom.admin("POST", "/tokens", { json })).json.token;
    },
  },
  "Sale, switched off": patched({ state: "off" }),
  "Sale, with no answer": behind({ blocks: ({ url }) => url.endsWith("/readiness") }),
  "Settings, Turnstile's test keys": patched({
    turnstile: { siteKey: "1x00000000000000000000AA", secret: `1x${"0".repeat(31)}AA` },
  }),
  "Settings, always outranked": {
    prepare: ({ anteroom }) =>
      anteroom.createEvent("rival", { routes: ["/tickets/*"], priority: 1 }),
  },
  "A throwaway event": behind({ blocks: ({ method }) => method === "PUT" }),
  Joining: behind({ blocks: ({ url }) => url.endsWith("/join") }),
  Clock: rewriting(/join$/, () => ({ serverTime: new Date(Date.now() + 60_000) })),
  Cookies: behind({ headers: (headers) => delete headers["set-cookie"] }),
  Socket: behind({ blocksSockets: true }),
  Stream: behind({ rewrite: { path: /stream$/, body: (text) => text } }),
  Admission: goesRound(/admit$/),
  JWKS: rewriting(/jwks/, () => ({ keys: [{ ...newSigningKey(), d: undefined }] })),
  Gate: goesRound(/^\/tour/),
  "Gate, before its sale": {
    ...goesRound(/^\/tour/),
    ...patched({ guardFrom: "2999-01-01T00:00:00Z" }),
  },
  "Gate, on a pool's route": {
    ...goesRound(/^\/pay/),
    async prepare({ anteroom }) {
      await anteroom.admin("PUT", "/pools/all", {
        json: { ratePerMinute: 60, routes: ["/pay/*"] },
      });
      await anteroom.patch("sale", { pool: "all" });
    },
  },
  "Origin, with no server": { prepare: ({ origin }) => origin.server.close() },
  "Origin, with no server and no event": {
    prepare: ({ anteroom, origin }) => (
      origin.server.close(),
      anteroom.admin("DELETE", "/events/sale")
    ),
  },
  "Origin, which never answers": { prepare: ({ serve }) => serve("/tickets/", () => {}) },
  "Origin, Cloudflare's 521": answering(521),
  "Origin, Cloudflare's 530": answering(530),
  "Origin, its own 500": answering(500),
  Cache: behind({ keeps: /^\/tour/ }),
  "Cache, filled before the sale": behind({
    headers: (headers, url) => url === "/tickets/" && (headers["x-cache"] = "Hit from cdn"),
  }),
  Spellings: { ...goesRound(/^\/TICKETS/), prepare: ({ serve }) => serve("/TICKETS") },
  Aliases: { prepare: ({ serve }) => serve("/en/tickets/") },
  "Origin header": { prepare: ({ trusted, origin }) => trusted.splice(0, Infinity, origin.url) },
  Leaving: behind({ blocks: ({ url }) => url.endsWith("/leave") }),
  "Deleting it": behind({ blocks: ({ method }) => method === "DELETE" }),
};

/** Starts a deployment with that fault. Resolves to it, with the variables that aim the command at it. */
async function startFaulty(t, { variables, prepare, proxy } = {}) {
  const shop = await startShop(t, variables);
  const { anteroom, trusted } = shop;
  const routes = ["/tickets/*", "/tour/*/buy?id=*", "*.elsewhere.test/*"];
  if (!variables) await anteroom.createEvent("sale", { routes });
  const env = { ANTEROOM_URL: await startProxy(t, anteroom, proxy?.(shop) ?? {}) };
  trusted.push(env.ANTEROOM_URL);
  await prepare?.({ ...shop, env });
  return { anteroom, env };
}

const eventsOf = async (anteroom) =>
  (await anteroom.admin("GET", "/events")).json.events.map(({ id }) => id);

test("no check is left without a fault", () => {
  const faulted = Object.keys(FAULTS).map((name) => name.split(",")[0]);
  assert.deepEqual(new Set(faulted), new Set(Object.keys(CHECKS)));
});

describe("doctor", { concurrency: 3 }, () => {
  for (const [name, fault] of Object.entries(FAULTS)) {
    test(`finds the fault under ${name}, and no other`, async (t) => {
      const { anteroom, env } = await startFaulty(t, fault);
      const ended = await runCommand(anteroom, ["doctor"], { env });
      assert.deepEqual(failedChecks(ended), [name.split(",")[0]], ended.output);
      assertEnds(ended, 1, /is not sound: \d+ checks? failed\.\n$/);
    });
  }

  test("passes a sound deployment in every check, takes no place, and leaves nothing behind", async (t) => {
    // Some caches say so of what they have just passed on.
    const { anteroom, env } = await startFaulty(
      t,
      behind({ headers: (headers) => (headers.age = "0") }),
    );
    const ended = await runCommand(anteroom, ["doctor"], { env });
    assertEnds(ended, 0, /is sound\.\n$/);
    const passed = [...ended.output.matchAll(/^ok {4}([\w ]+)/gm)].map(([, name]) => name);
    assert.deepEqual(new Set(passed), new Set(Object.keys(CHECKS)));
    assert.ok(
      ended.output.includes(`Version: the Worker and this command are both ${manifest.version}`),
    );
    assert.equal((await anteroom.stats("sale")).joined, 0);
    assert.deepEqual(await eventsOf(anteroom), ["sale"]);
  });

  for (const [version, words] of [
    ["9.9.9", /^warn {2}Version: the Worker is 9\.9\.9, but this command is \d/m],
    [undefined, /^warn {2}Version: the Worker names no version/m],
  ]) {
    test(`warns of a Worker whose version is ${version}`, async (t) => {
      const { anteroom, env } = await startFaulty(
        t,
        rewriting(/admin\/me$/, () => ({ version })),
      );
      const ended = await runCommand(anteroom, ["doctor"], { env });
      assertEnds(ended, 0, words);
      assert.match(ended.output, /is sound\. See the 1 warning above\.\n$/);
    });
  }

  test("deletes its event on Ctrl-C, and fails no check for that", async (t) => {
    const { anteroom, env } = await startFaulty(t, FAULTS.Stream);
    const doctor = startCommand(t, anteroom, ["doctor"], { env });
    await doctor.untilLine(/^ok +Socket/);
    assert.deepEqual(await doctor.stop("SIGINT"), [2, null]);
    await assert.rejects(doctor.untilLine(/^FAIL/));
    assert.deepEqual(await eventsOf(anteroom), ["sale"]);
  });

  test("names what a killed doctor or load has left, and does not judge it as a sale", async (t) => {
    const { anteroom, env } = await startFaulty(t, FAULTS.Stream);
    const killed = startCommand(t, anteroom, ["doctor"], { env });
    await killed.untilLine(/^ok +Socket/);
    await killed.stop("SIGKILL");
    await anteroom.createEvent("load-0123abcd");
    const before = await eventsOf(anteroom);
    const ended = await runCommand(anteroom, ["doctor"]);
    assertEnds(ended, 0, /^warn {2}Leftover, doctor-\w{8}: .*\nwarn {2}Leftover, load-0123abcd: /m);
    assert.deepEqual(await eventsOf(anteroom), before);
  });
});
