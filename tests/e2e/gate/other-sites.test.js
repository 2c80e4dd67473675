// Serving pages that live elsewhere: CORS, cookies' scope, another CDN in front, and the wait page.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  API,
  NAVIGATION,
  assertFromOrigin,
  assertProblem,
  assertWaitingPage,
  eventually,
  startSite,
} from "../../support/index.js";
import { servedRoutes } from "../../support/input/routes.js";

const { anteroom, origin } = await startSite();

const SHOP = "https://shop.example.com";
const allowedOrigins = [SHOP, "https://*.example.org"];

const join = (event, headers) =>
  anteroom.request(`${API}/events/${event}/join`, { method: "POST", headers });
const from = (site) => ({ Origin: site, "Sec-Fetch-Site": "cross-site" });
const waitPath = (event, to) => `${API}/events/${event}/wait?return=${encodeURIComponent(to)}`;

test("an allowed origin may preflight, join, and read the gate's 429", async () => {
  await anteroom.createEvent("cors", { allowedOrigins, routes: ["/cors/*"] });
  for (const site of [SHOP, "https://fans.example.org"]) {
    const preflight = await anteroom.request(`${API}/events/cors/status`, {
      method: "OPTIONS",
      headers: {
        ...from(site),
        "Access-Control-Request-Method": "GET",
        "Access-Control-Request-Headers": "anteroom-ticket",
      },
    });
    assert.match(preflight.headers["access-control-allow-headers"], /anteroom-ticket/i);
    const joined = await join("cors", from(site));
    assert.equal(joined.status, 200);
    const gated = await anteroom.request("/cors/a", { headers: from(site) });
    assertProblem(gated, 429, "admission_required");
    assert.match(gated.headers["access-control-expose-headers"], /retry-after/i);
    for (const { headers } of [preflight, joined, gated]) {
      assert.equal(headers["access-control-allow-origin"], site);
      assert.equal(headers["access-control-allow-credentials"], "true");
    }
  }
});

test("an origin that only resembles an allowed one takes no place", async () => {
  await anteroom.createEvent("alike", { allowedOrigins });
  for (const site of [
    "http://shop.example.com",
    `${SHOP}:8443`,
    `${SHOP}.example.net`,
    "https://notexample.org",
    "null",
  ]) {
    const response = await join("alike", from(site));
    assertProblem(response, 403, "origin_not_allowed");
    assert.equal(response.headers["access-control-allow-origin"], undefined);
  }
  assert.equal((await anteroom.stats("alike")).joined, 0);
});

test("no route lets another site act in a visitor's name", async () => {
  await anteroom.createEvent("named", { allowedOrigins, cookie: { sameSite: "none" } });
  const visitor = await anteroom.visitor("named").enter();
  const posts = servedRoutes().filter((it) => /^POST \/v1\/events\/(?!.*enter)/.test(it));
  assert.ok(posts.length >= 7);
  const other = "https://other.example.com";
  for (const headers of [
    from(other),
    { Origin: other },
    { Origin: other, "Sec-Fetch-Site": "same-site" },
  ]) {
    for (const route of posts) {
      const response = await visitor.call("POST", route.split("/").at(-1), { headers });
      assertProblem(response, 403, "origin_not_allowed");
    }
  }
  assert.equal((await anteroom.stats("named")).active, 1);
  assert.equal((await visitor.call("POST", "leave", { headers: from(SHOP) })).status, 204);
});

test("cookies take the domain only on hosts within it, and SameSite as set", async () => {
  await anteroom.createEvent("scope", { cookie: { domain: "example.com", sameSite: "none" } });
  const cookieAt = async (Host) => (await join("scope", { Host })).headers["set-cookie"][0];
  const within = await cookieAt("queue.example.com");
  for (const part of ["Domain=example.com", "SameSite=None", "Secure", "Partitioned", "HttpOnly"]) {
    assert.ok(within.split("; ").includes(part), part);
  }
  assert.doesNotMatch(await cookieAt("notexample.com"), /Domain=/);
});

test("a proxy's word on the address and host counts only with its secret", async () => {
  const secret = "s".repeat(32);
  const settings = await anteroom.createEvent("cdn", {
    routes: ["/cdn/*"],
    bypass: { cidrs: ["192.0.2.0/24"] },
    cookie: { domain: "example.com" },
    trustedProxy: { secret, ipHeader: "X-Forwarded-For", hostHeader: "X-Forwarded-Host" },
  });
  assert.ok(!JSON.stringify(settings).includes(secret));
  const via = (secret, addresses) => ({
    "Anteroom-Proxy-Secret": secret,
    "X-Forwarded-For": addresses,
    "X-Forwarded-Host": "shop.example.com",
  });
  const get = (headers) => anteroom.request("/cdn/a", { headers });

  assertFromOrigin(await get(via(secret, "198.51.100.1, 192.0.2.7")));
  assert.equal(origin.seen("/cdn/a")[0].headers["anteroom-proxy-secret"], undefined);
  assertProblem(await get(via(secret, "192.0.2.7, 198.51.100.1")), 429);
  assertProblem(await get(via("w".repeat(32), "192.0.2.7")), 429);

  const cookieVia = async (key) => (await join("cdn", via(key, "192.0.2.7"))).headers["set-cookie"];
  assert.match((await cookieVia(secret))[0], /Domain=example.com/);
  assert.doesNotMatch((await cookieVia("wrong"))[0], /Domain=/);
});

test("the wait page ends in a redirect, with the token in a cookie and not the URL", async () => {
  await anteroom.createEvent("wait", { allowedOrigins, ratePerMinute: 0 });
  const visitor = anteroom.visitor("wait");
  const path = waitPath("wait", `${SHOP}/buy?seat=4`);
  assertWaitingPage(await visitor.navigate(path));

  await anteroom.admit("wait", { count: 1 });
  const { status, headers } = await eventually(async () => {
    const response = await visitor.request(path, { headers: NAVIGATION });
    return response.status !== 429 && response;
  });
  assert.equal(status, 302);
  assert.equal(headers.location, `${SHOP}/buy?seat=4`);
  assert.match(headers["set-cookie"].join(), /anteroom_token_wait=ey/);
  assert.match(headers["cache-control"], /no-store/);
});

test("the wait page refuses to return anywhere else", async () => {
  await anteroom.createEvent("closed-door", { allowedOrigins });
  for (const to of [
    "https://example.net/",
    "//example.net",
    "/\\example.net",
    "/\t/example.net",
    `${SHOP}@example.net/`,
    `${SHOP}.example.net/`,
    "javascript:alert(1)",
  ]) {
    const response = await anteroom.request(waitPath("closed-door", to), { headers: NAVIGATION });
    assert.equal(response.status, 400, to);
  }
  assert.equal((await anteroom.stats("closed-door")).joined, 0);
});
