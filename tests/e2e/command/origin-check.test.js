// `doctor`, in front of shops that check the Origin header as their frameworks do.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { describe, test } from "node:test";
import { startAnteroom } from "../../support/index.js";
import { assertEnds, runCommand } from "../../support/programs/command.js";
import { startProxy } from "./proxy.js";

/** Each is given a request, and whether its Origin is the shop's own or a trusted one. It returns a status and a body. */
const SHOPS = {
  Django({ url, headers }, isTrusted) {
    if (!url.startsWith("/?")) return [404];
    const isForeign = headers.origin && !isTrusted;
    return [403, isForeign ? `${headers.origin} does not match` : "CSRF cookie not set"];
  },
  "React Router": ({ method, headers }, isTrusted) =>
    method === "POST" && headers.origin && !isTrusted ? [400, "Bad Request"] : [405],
  SvelteKit: ({ method }, isTrusted) =>
    method === "POST" && !isTrusted
      ? [403, "Cross-site POST form submissions are forbidden"]
      : [404],
};

const UNCLEAR = {
  "checks nothing": () => [200],
  "refuses every such request": () => [403, "Blocked"],
  "never refuses in the same words": () => [403, randomUUID()],
};

/** Runs doctor on a site whose every page is guarded. Without `hasOrigin`, the Worker seems to have no ORIGIN. */
async function examine(t, shop, { trustsSite = false, hasOrigin = true } = {}) {
  const requests = [];
  const server = createServer((request, response) => {
    const { method, headers } = request;
    if (method !== "GET") requests.push(request);
    const trusted = [address, ...(trustsSite ? [site] : [])];
    const [status, body] =
      method === "GET" ? [200] : shop(request, trusted.includes(headers.origin));
    response.writeHead(status).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `http://127.0.0.1:${server.address().port}`;
  const anteroom = await startAnteroom({ origin: address });
  t.after(() => anteroom.stop().then(() => server.close()));
  await anteroom.createEvent("sale", { routes: ["/*"] });
  const body = (text) =>
    JSON.stringify({ ...JSON.parse(text), ...(!hasOrigin && { origin: null }) });
  const site = await startProxy(t, anteroom, { rewrite: { path: /admin\/me$/, body } });
  const ended = await runCommand(anteroom, ["doctor"], { env: { ANTEROOM_URL: site } });
  assert.equal((await anteroom.stats("sale")).joined, 0);
  return { ...ended, requests, site, address };
}

describe("doctor", { concurrency: 3 }, () => {
  for (const [name, shop] of Object.entries(SHOPS)) {
    test(`finds that a shop like ${name} refuses the public site, and names the setting`, async (t) => {
      const ended = await examine(t, shop);
      assertEnds(ended, 1, /^FAIL {2}Origin header: your shop refuses forms/m);
      assert.ok(ended.output.includes(`CSRF_TRUSTED_ORIGINS = ["${ended.site}"]`));
      assert.match(ended.output, new RegExp(`^ +${name}: `, "m"));
    });

    test(`passes a shop like ${name} that trusts the public site`, async (t) => {
      assertEnds(await examine(t, shop, { trustsSite: true }), 0, /^ok +Origin header$/m);
    });
  }

  for (const [habit, shop] of Object.entries(UNCLEAR)) {
    test(`only names the settings for a shop that ${habit}`, async (t) => {
      const ended = await examine(t, shop);
      assertEnds(ended, 0, /^note {2}Origin header.*allowedActionOrigins/ms);
      assert.ok(ended.output.includes(`knows itself only as ${ended.address}.`));
    });
  }

  test("sends no cookie and no body, and posts only to a page that does not exist", async (t) => {
    const { requests } = await examine(t, SHOPS.Django);
    assert.deepEqual(new Set(requests.map(({ method }) => method)), new Set(["POST", "PROPFIND"]));
    for (const { method, url, headers } of requests) {
      assert.equal(headers.cookie, undefined);
      assert.equal(headers["transfer-encoding"], undefined);
      assert.equal(headers["content-length"] ?? "0", "0");
      if (method === "POST") assert.match(url, /^\/doctor-\w+\/no-such-page\?/);
    }
  });

  test("asks the shop nothing if ORIGIN is not set", async (t) => {
    const { output, requests } = await examine(t, SHOPS.Django, { hasOrigin: false });
    assert.doesNotMatch(output, /Origin header/);
    assert.deepEqual(requests, []);
  });
});
