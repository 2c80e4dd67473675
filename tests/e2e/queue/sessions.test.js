// A session's life: its token, renewal, and the ways in which it ends.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { createRemoteJWKSet, decodeJwt, jwtVerify } from "jose";
import { API, assertProblem, eventually, startSite } from "../../support/index.js";

const { anteroom } = await startSite();

async function admittedTo(event, settings) {
  await anteroom.createEvent(event, { routes: [`/${event}/*`], ...settings });
  return anteroom.visitor(event).enter();
}

const sidOf = ({ token }) => decodeJwt(token).sid;

describe("a session", { concurrency: true }, () => {
  test("has a token that a stock JWT library verifies from the JWKS", async () => {
    const { token, standing } = await admittedTo("jwt", { tokenSeconds: 120 });
    const keys = createRemoteJWKSet(new URL(`${API}/jwks.json`, anteroom.url));
    const expected = { issuer: "anteroom", audience: "jwt", requiredClaims: ["sub", "sid"] };
    const { payload, protectedHeader } = await jwtVerify(token, keys, expected);

    assert.equal(protectedHeader.alg, "ES256");
    assert.equal(protectedHeader.kid, JSON.parse(anteroom.env.SIGNING_KEYS).keys[0].kid);
    // `iat` is set back by five seconds.
    assert.ok(Math.abs(payload.exp - payload.iat - 125) <= 1);
    assert.ok(Math.abs(Date.parse(standing.expiresAt) - payload.exp * 1000) < 1000);
  });

  test("is the only one that its ticket buys, however often it is asked for", async () => {
    const visitor = await admittedTo("once");
    const sid = sidOf(visitor);
    const standings = await Promise.all(Array.from({ length: 10 }, () => visitor.poll()));

    assert.deepEqual(new Set(standings.map(sidOf)), new Set([sid]));
    assert.equal((await anteroom.stats("once")).admitted, 1);
  });

  test("is renewed with a later token", async () => {
    const visitor = await admittedTo("renewed");
    const first = decodeJwt(visitor.token);

    await eventually(async () => decodeJwt((await visitor.renew()).token).exp > first.exp);
    assert.equal(sidOf(visitor), first.sid);
  });

  test("is over everywhere once the visitor leaves", async () => {
    const { ticket, token } = await admittedTo("left");
    // Without cookies, nothing makes this visitor forget the token.
    const visitor = Object.assign(anteroom.visitor("left", { jar: null }), { ticket, token });
    assert.equal((await visitor.call("GET", "session")).status, 200);
    await visitor.leave();

    assertProblem(await visitor.call("POST", "renew"), 401);
    await eventually(async () => {
      assertProblem(await visitor.call("GET", "session"), 401);
      const headers = { "Anteroom-Token": token };
      assertProblem(await visitor.request("/left/a", { headers }), 429);
    });
    assert.partialDeepStrictEqual(await visitor.poll(), {
      status: "EXPIRED",
      reason: "sessionEnded",
    });
  });

  test("is followed by a new one when its visitor joins again", async () => {
    const visitor = await admittedTo("again");
    const first = sidOf(visitor);
    await visitor.leave();
    await visitor.enter();

    assert.notEqual(sidOf(visitor), first);
  });

  test("cannot be renewed, checked or left without a good token", async () => {
    await anteroom.createEvent("tokenless");
    for (const token of [undefined, "a.b.c"]) {
      const visitor = Object.assign(anteroom.visitor("tokenless", { jar: null }), { token });
      assertProblem(await visitor.call("POST", "renew"), 401);
      assertProblem(await visitor.call("GET", "session"), 401);
      assertProblem(await visitor.call("POST", "leave"), 401);
    }
  });
});
