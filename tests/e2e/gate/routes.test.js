// Which requests the gate stops, and which tokens open it.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  SignJWT,
  UnsecuredJWT,
  decodeJwt,
  decodeProtectedHeader,
  generateKeyPair,
  importJWK,
} from "jose";
import {
  API,
  STILL,
  assertFromOrigin,
  assertProblem,
  assertWaitingPage,
  startSite,
} from "../../support/index.js";

const { anteroom, origin } = await startSite();
await anteroom.createEvent("sale", {
  routes: ["/tickets/*"],
  bypass: { routes: ["/tickets/img/*"] },
});

const assertGuarded = async (path, options) =>
  assertProblem(await anteroom.request(path, options), 429, "admission_required");

for (const path of [
  "/tickets/a",
  "/TICKETS/a",
  "/%74ickets/a",
  "//tickets/a",
  "/tickets",
  "/tickets%2Fa",
  "/about/../tickets/a",
  "/about/..%2Ftickets/a",
  "/tickets/buy?f=/tickets/img/a.png",
  "/tickets/img/../buy",
  "/tickets/img/..%2Fbuy",
]) {
  test(`${path} is guarded`, () => assertGuarded(path));
}

for (const path of ["/", "/ticketsale", "/about?next=/tickets/a", "/tickets/img/a.png", "/%ff%"]) {
  test(`${path} is forwarded as typed`, async () => {
    assertFromOrigin(await anteroom.request(path));
    assert.equal(origin.requests.at(-1).url, path);
  });
}

test("a route with a host guards only that host", async () => {
  await anteroom.createEvent("hosted", { routes: ["shop.example.com/drop/*"] });

  await assertGuarded("/drop/a", { headers: { Host: "shop.example.com" } });
  assertFromOrigin(await anteroom.request("/drop/a", { headers: { Host: "blog.example.com" } }));
});

test("a fetch or an image without a token is told where to join, and takes no place", async () => {
  await anteroom.createEvent("api", { routes: ["/api/*"] });

  for (const options of [
    { headers: { Accept: "text/html", "Sec-Fetch-Mode": "cors", "Sec-Fetch-Dest": "empty" } },
    { headers: { Accept: "image/*", "Sec-Fetch-Mode": "no-cors", "Sec-Fetch-Dest": "image" } },
    { method: "POST", headers: { "Sec-Fetch-Mode": "cors" }, body: "seat=1" },
  ]) {
    const response = await anteroom.request("/api/buy", options);
    assertProblem(response, 429, "admission_required");
    assert.ok(response.json.join.endsWith(`${API}/events/api/join`));
  }
  assert.equal((await anteroom.stats("api")).joined, 0);
  assert.deepEqual(origin.seen("/api/buy"), []);
});

test("a browser too old for Sec-Fetch headers still gets the waiting page", async () => {
  await anteroom.createEvent("old", { ...STILL, routes: ["/old/*"] });

  assertWaitingPage(await anteroom.request("/old/a", { headers: { Accept: "text/html" } }));
});

test("a CORS preflight is forwarded, but no other OPTIONS request", async () => {
  const headers = { Origin: "https://app.example.com", "Access-Control-Request-Method": "POST" };

  assertFromOrigin(await anteroom.request("/tickets/a", { method: "OPTIONS", headers }));
  await assertGuarded("/tickets/a", { method: "OPTIONS" });
});

test("the origin never sees a token that the gate has not checked", async () => {
  for (const path of ["/about", "/tickets/img/b.png"]) {
    await anteroom.request(path, { headers: { "Anteroom-Token": "forged" } });
    assert.equal(origin.seen(path)[0].headers["anteroom-token"], undefined);
  }
});

test("a token that is unsigned, signed by another key or expired opens nothing", async () => {
  const { token } = await anteroom.visitor("sale").enter();
  const claims = decodeJwt(token);
  const sign = (payload, key) =>
    new SignJWT(payload).setProtectedHeader(decodeProtectedHeader(token)).sign(key);
  const ourKey = await importJWK(JSON.parse(anteroom.env.SIGNING_KEYS).keys[0], "ES256");
  const bearing = (value) => ({ headers: { "Anteroom-Token": value } });

  assertFromOrigin(await anteroom.request("/tickets/a", bearing(await sign(claims, ourKey))));
  for (const bad of [
    new UnsecuredJWT(claims).encode(),
    await sign(claims, (await generateKeyPair("ES256")).privateKey),
    await sign({ ...claims, exp: claims.iat - 60 }, ourKey),
  ]) {
    await assertGuarded("/tickets/a", bearing(bad));
  }
});

test("one browser holds separate places in two events, and neither token opens the other", async () => {
  await anteroom.createEvent("rock", { ratePerMinute: 0, routes: ["/rock/*"] });
  await anteroom.createEvent("jazz", { ...STILL, routes: ["/jazz/*"] });
  await anteroom.queue("jazz", 2);
  const rock = anteroom.visitor("rock");
  const jazz = anteroom.visitor("jazz", { jar: rock.jar });
  await rock.navigate("/rock/a");
  await jazz.navigate("/jazz/a");

  await anteroom.admit("rock", { count: 1 });
  await rock.untilAdmitted();

  assertFromOrigin(await rock.navigate("/rock/a"));
  assert.equal((await jazz.poll()).position, 3);
  await assertGuarded("/jazz/a", { headers: { "Anteroom-Token": rock.token } });
  await assertGuarded("/jazz/a", { headers: { Cookie: `anteroom_token_jazz=${rock.token}` } });
});
