// `createVerifier`, against the test vectors, tokens that the test signs, and the real Worker's.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { createVerifier } from "anteroom/verify";
import { SignJWT, decodeJwt, exportJWK, generateKeyPair } from "jose";
import { newSigningKey } from "../../../scripts/lib/secrets.js";
import { eventually, startSite } from "../../support/index.js";
import { JWKS_PATH, VECTORS, startKeyServer } from "../../support/shop/vectors.js";

const { privateKey, publicKey } = await generateKeyPair("ES256");
const keys = { keys: [{ ...(await exportJWK(publicKey)), kid: "test" }] };
const NOW = Math.floor(Date.now() / 1000);

const signed = (claims, kid = "test") =>
  new SignJWT({ iss: "anteroom", aud: "sale", sid: "s", iat: NOW, exp: NOW + 3600, ...claims })
    .setProtectedHeader({ alg: "ES256", kid })
    .sign(privateKey);

const forged = async (claims) => (await signed(claims)).replace(/[^.]+$/, "A".repeat(86));
const withToken = (token) => ({ headers: { "anteroom-token": token } });
const cookieOf = (token) => `anteroom_token_${decodeJwt(token).aud}=${token}`;
const withCookies = (...tokens) => ({ headers: { cookie: tokens.map(cookieOf).join("; ") } });

const verify = createVerifier({ keys, events: ["sale", "presale"] });

test("it reaches the verdict of every test vector, in the header and in a cookie", async (t) => {
  const { url } = await startKeyServer(t);
  const verify = createVerifier({ url, events: VECTORS.events });
  assert.deepEqual(
    new Set(VECTORS.vectors.map(({ verdict }) => verdict)),
    new Set(["accept", "refuse"]),
  );
  for (const { verdict, why, token, claims } of VECTORS.vectors) {
    const cookie = `anteroom_token_${claims?.aud ?? "sale"}=${token}`;
    for (const request of [withToken(token), { headers: { cookie } }]) {
      if (verdict === "accept") assert.partialDeepStrictEqual(await verify(request), claims, why);
      else assert.equal(await verify(request), null, why);
    }
  }
});

describe("finding the token", () => {
  test("it reads a Fetch request, and anything else that has headers", async () => {
    const token = await signed();
    const requests = [
      new Request("https://shop.test/", { headers: { "Anteroom-Token": token } }),
      { headers: new Headers({ Cookie: `cart=1; ${cookieOf(token)}; theme=dark` }) },
      { headers: { "Anteroom-Token": token } },
      { headers: { get: "a header's name", cookie: ["cart=1", cookieOf(token)] } },
      { headers: { "anteroom-token": "", cookie: cookieOf(token) } },
    ];
    for (const request of requests) assert.equal((await verify(request)).sid, "s");
    assert.equal((await verify.verify(requests[0])).sid, "s");
    assert.equal(await verify(new Request("https://shop.test/")), null);
    assert.equal(await verify({ headers: {} }), null);
  });

  test("what is no request is the caller's mistake, and not a bad token", async () => {
    const notAwaited = { headers: Promise.resolve(new Headers()) };
    for (const request of [undefined, await signed(), new Headers(), notAwaited]) {
      await assert.rejects(verify(request), { name: "TypeError", message: /takes a request/ });
    }
  });

  test("the header counts if there is also a cookie", async () => {
    const { headers } = withCookies(await signed({ sid: "cookie" }));
    const both = (token) => verify({ headers: { ...headers, "anteroom-token": token } });
    assert.equal((await both(await signed({ sid: "header" }))).sid, "header");
    assert.equal(await both("rubbish"), null);
  });

  test("stale, foreign and forged cookies do not hide a good one", async () => {
    const stale = Array(10).fill(await signed({ exp: NOW - 1 }));
    const foreign = Array(10).fill(await signed({ aud: "other" }));
    const good = await signed({ sid: "good" });
    const request = withCookies(...stale, ...foreign, await forged({ iat: NOW + 1 }), good);
    assert.equal((await verify(request)).sid, "good");
  });

  test("only a cookie with the name of the token's event counts", async () => {
    for (const name of [
      "anteroom_token_presale",
      "my_anteroom_token_sale",
      "anteroom_ticket_sale",
    ]) {
      assert.equal(await verify({ headers: { cookie: `${name}=${await signed()}` } }), null, name);
    }
  });

  test("of several good cookies, the newest session from the queue wins", async () => {
    const older = await signed({ aud: "presale", sid: "older", iat: NOW - 20 });
    const newer = await signed({ sid: "newer", iat: NOW - 10 });
    const anyones = await signed({ aud: "presale", sid: "anyone's", via: "off" });
    assert.equal((await verify(withCookies(older, anyones, newer))).sid, "newer");
    assert.equal((await verify(withCookies(anyones))).via, "off");
  });

  test("a request costs at most four signature checks", async (t) => {
    const request = withCookies(...Array(500).fill(await forged()));
    const checks = t.mock.method(crypto.subtle, "verify");
    assert.equal(await verify(request), null);
    assert.equal(checks.mock.callCount(), 4);
    assert.equal(await verify(withToken(await signed({ padding: "x".repeat(4096) }))), null);
    assert.equal(checks.mock.callCount(), 4);
  });
});

test("a listed pool admits the tokens of any of its events", async () => {
  const verify = createVerifier({ keys, pools: ["festival"] });
  const pooled = await signed({ aud: "friday", pool: "festival" });
  assert.equal((await verify(withToken(pooled))).aud, "friday");
  assert.equal((await verify(withCookies(pooled))).pool, "festival");
  for (const claims of [{ pool: "other" }, { aud: "festival" }, {}]) {
    assert.equal(await verify(withToken(await signed(claims))), null);
  }

  const either = createVerifier({ keys, events: ["sale"], pools: ["festival"] });
  for (const token of [pooled, await signed()]) assert.ok(await either(withToken(token)));
});

test("bad options are refused at once, by name", () => {
  const [url, events] = ["https://shop.test", ["sale"]];
  const mistakes = [
    [undefined, /`events` or `pools`/],
    [{ url, events: [], pools: [] }, /`events` or `pools`/],
    [{ url, events: "sale" }, /`events` must be a list/],
    [{ url, events: [undefined] }, /`events` must be a list/],
    [{ url, events: ["presale,sale"] }, /`events` must be a list/],
    [{ url, pools: "festival" }, /`pools` must be a list/],
    [{ events }, /`url` must be/],
    [{ events, url: "localhost:8787" }, /`url` must be/],
    [{ events, url, fetch: {} }, /`fetch` must be/],
    [{ events, url, timeoutMs: "5000" }, /`timeoutMs` must be/],
    [{ events, keys: JSON.stringify(keys) }, /`keys` must be/],
    [{ events, keys: { keys: [newSigningKey()] } }, /public keys only/],
  ];
  for (const [options, message] of mistakes) {
    assert.throws(() => createVerifier(options), { name: "TypeError", message });
  }
});

describe("fetching the keys", () => {
  test("a failure rejects and says why, and the next request tries again", async (t) => {
    const server = await startKeyServer(t, keys);
    const verify = createVerifier({ url: server.url, events: ["sale"] });
    const request = withToken(await signed());
    const failures = [
      [(response) => response.writeHead(403).end(), /status 403/],
      [(response) => response.writeHead(302, { Location: "/login" }).end(), /status 302/],
      [(response) => response.end("<h1>Hello</h1>"), /parse/],
      [(response) => response.end("{}"), /malformed/],
      [(response) => response.destroy(), /fetch failed/],
    ];
    for (const [answer, reason] of failures) {
      server.on(JWKS_PATH, (_, response) => answer(response));
      await assert.rejects(verify(request), ({ message }) => {
        assert.match(message, /^Could not fetch Anteroom's keys from http/);
        assert.match(message, reason);
        return true;
      });
    }
    assert.equal(await verify({ headers: {} }), null);

    server.publish(keys);
    assert.equal((await verify(request)).sid, "s");
  });

  test("a server that never answers is given up on", async (t) => {
    const server = await startKeyServer(t);
    server.on(JWKS_PATH, () => {});
    const verify = createVerifier({ url: server.url, events: ["sale"], timeoutMs: 50 });
    await assert.rejects(verify(withToken(await signed())), /timed out/);
  });

  test("they are kept for a minute, and unknown keys cause one fetch a second", async (t) => {
    t.mock.timers.enable({ apis: ["Date"], now: Date.now() });
    const server = await startKeyServer(t, keys);
    const verify = createVerifier({ url: server.url, events: ["sale"] });
    const [good, unknown] = [withToken(await signed()), withToken(await signed({}, "unknown"))];
    assert.ok(await verify(good));

    t.mock.timers.tick(1001);
    for (let round = 0; round < 20; round++) assert.equal(await verify(unknown), null);
    assert.equal(server.requests.length, 2);

    server.publish(VECTORS.jwks);
    t.mock.timers.tick(59_000);
    assert.ok(await verify(good));
    t.mock.timers.tick(1001);
    assert.equal(await verify(good), null);
  });
});

test("it checks the real Worker's tokens in Node requests, through a key rotation", async () => {
  const { anteroom, origin } = await startSite();
  await anteroom.createEvent("sale", { routes: ["/tickets"] });
  const verify = createVerifier({ url: anteroom.url, events: ["sale"] });
  for (const path of ["/tickets", "/unguarded"]) {
    origin.on(path, async (request, response) =>
      response.end(JSON.stringify(await verify(request))),
    );
  }

  const visitor = await anteroom.visitor("sale").enter();
  const claims = { aud: "sale", via: "queue", sid: decodeJwt(visitor.token).sid };
  assert.partialDeepStrictEqual((await visitor.request("/tickets")).json, claims);
  // An unguarded page gets no header, so this one is found in the browser's cookie.
  assert.partialDeepStrictEqual((await visitor.request("/unguarded")).json, claims);
  assert.equal((await anteroom.request("/unguarded")).json, null);

  const [oldKey] = JSON.parse(anteroom.env.SIGNING_KEYS).keys;
  await anteroom.restart({ SIGNING_KEYS: JSON.stringify({ keys: [newSigningKey(), oldKey] }) });
  const { token } = await anteroom.visitor("sale").enter();
  await eventually(async () => (await verify(withToken(token))) !== null);
  assert.partialDeepStrictEqual(await verify(withToken(visitor.token)), claims);
});
