// A browser's way through the gate: the waiting page, the redirects, and where it lands.

import assert from "node:assert/strict";
import { test } from "node:test";
import { decodeJwt } from "jose";
import {
  API,
  NAVIGATION,
  STILL,
  assertFromOrigin,
  assertWaitingPage,
  eventually,
  startSite,
} from "../../support/index.js";

const { anteroom, origin } = await startSite();

const guard = (event, settings) =>
  anteroom.createEvent(event, { routes: [`/${event}/*`], ...settings });

test("with a slot free, a visitor lands on exactly what they asked for, with no wait", async () => {
  await guard("free");
  const path = "/free/a?x=1&x=2&y=%2B";
  const response = await anteroom.visitor("free").navigate(path);

  assertFromOrigin(response);
  assert.equal(response.path, path);
  assert.ok(response.redirects.length <= 2);
  // A browser carries its #fragment through any redirect that names none of its own.
  assert.ok(response.redirects.every(({ headers }) => !headers.location.includes("#")));
  assert.equal(decodeJwt(origin.seen(path)[0].headers["anteroom-token"]).aud, "free");
});

test("otherwise they wait at that very URL, and reloading alone gets them in", async () => {
  await guard("busy", { ratePerMinute: 0 });
  const path = "/busy/a?x=1&x=2&y=%2B";
  const visitor = anteroom.visitor("busy");
  const waiting = await visitor.navigate(path);

  assertWaitingPage(waiting);
  assert.deepEqual(waiting.redirects, []);
  assert.deepEqual(origin.seen(path), []);

  await anteroom.admit("busy", { count: 1 });
  await eventually(async () => assertFromOrigin(await visitor.navigate(path)));
  assert.equal(origin.seen(path).length, 1);
});

test("a landing page may redirect and set cookies of its own", async () => {
  await guard("intl");
  origin.on("/intl/", (_, response) => {
    const cookies = ["lang=en; Path=/", "cart=7; Path=/; Expires=Fri, 01 Jan 2100 00:00:00 GMT"];
    response.writeHead(302, { Location: "/intl/en", "Set-Cookie": cookies }).end();
  });

  assertFromOrigin(await anteroom.visitor("intl").navigate("/intl/"));
  const { cookie } = origin.seen("/intl/en")[0].headers;
  assert.match(cookie, /lang=en/);
  assert.match(cookie, /cart=7/);
  assert.partialDeepStrictEqual(await anteroom.stats("intl"), { joined: 1, admitted: 1 });
});

test("a client that keeps no cookies takes no slot, and is told why", async () => {
  await guard("bare");
  const response = await anteroom.visitor("bare", { jar: null }).navigate("/bare/a");

  assertWaitingPage(response);
  assert.match(response.text, /cookies/i);
  assert.equal((await anteroom.stats("bare")).admitted, 0);
});

test("no return address sends a visitor to another site", async () => {
  await guard("home");
  const visitor = await anteroom.visitor("home").enter();

  for (const target of [
    "https://other.example/",
    "//other.example/",
    "/\\other.example/",
    "/\t/other.example/",
  ]) {
    const path = `${API}/events/home/enter?return=${encodeURIComponent(target)}`;
    const { headers } = await visitor.request(path, { headers: NAVIGATION });
    assert.equal(new URL(headers.location ?? "/", anteroom.url).origin, anteroom.url, target);
  }
});

test("a guarded path that starts with two slashes leads back to this site", async () => {
  await guard("slashes");

  assertFromOrigin(await anteroom.visitor("slashes").navigate("//slashes/a"));
});

test("the waiting page shows an event's title as text, not markup", async () => {
  await guard("markup", { ...STILL, title: "</script><img src=x>" });
  const response = await anteroom.visitor("markup").navigate("/markup/a");

  assertWaitingPage(response);
  assert.doesNotMatch(response.text, /<img src=x>/);
});

test("a shared cache may store no waiting page, redirect, refusal or standing", async () => {
  await guard("full", STILL);
  await guard("roomy");
  const waiter = anteroom.visitor("full");
  const { redirects } = await anteroom.visitor("roomy").navigate("/roomy/a");
  assert.notEqual(redirects.length, 0);

  for (const { headers } of [
    ...redirects,
    await waiter.navigate("/full/a"),
    await waiter.request("/full/a"),
    await waiter.call("POST", "join"),
    await waiter.call("GET", "status"),
  ]) {
    assert.match(headers["cache-control"], /no-store/);
  }
});

test("a shared cache may not store a cacheable page that the gate adds a token to", async () => {
  await guard("cached", { sessionSeconds: 8 });
  origin.on("/cached/a", (_, response) => {
    response.writeHead(200, { "Cache-Control": "public, max-age=3600", "Set-Cookie": "own=1" });
    response.end();
  });
  const visitor = await anteroom.visitor("cached").enter();

  const { headers } = await eventually(async () => {
    const response = await visitor.request("/cached/a");
    assert.match(String(response.headers["set-cookie"]), /anteroom_token_cached=/);
    return response;
  });
  assert.match(headers["cache-control"], /no-store|private/);
  assert.doesNotMatch(headers["cache-control"], /public/);
  assert.ok(headers["set-cookie"].includes("own=1"));
});
