// `createOrigin`: releasing, holding and setting the stock, on the real Worker and on servers that fail.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { inspect } from "node:util";
import { createOrigin, createVerifier } from "anteroom/verify";
import { eventually, startSite } from "../../support/index.js";

const { anteroom, origin: otherServer } = await startSite();
const { url } = anteroom;

const newSecret = () => randomBytes(32).toString("hex");

/** Makes an event and admits a visitor to it. */
async function startSale(event, settings) {
  const secret = newSecret();
  await anteroom.createEvent(event, { originAccess: { secret }, ...settings });
  const visitor = await anteroom.visitor(event).enter();
  const verify = createVerifier({ url, events: [event] });
  const claims = await verify({ headers: { "anteroom-token": visitor.token } });
  return { secret, claims };
}

/** Asserts that `call` fails as expected, and that logging its error would not show `secret`. */
async function assertFails(call, secret, expected) {
  await assert.rejects(call, expected);
  await assert.rejects(call, (error) => !inspect(error, { depth: null }).includes(secret));
}

test("a release frees the slot, may be repeated, and leaves nothing to hold", async () => {
  const { secret, claims } = await startSale("release");
  const { release, hold } = createOrigin({ url, secret: `${secret}\n` });
  await release(claims);
  await release(claims);
  assert.partialDeepStrictEqual(await anteroom.stats("release"), { active: 0, released: 1 });
  assert.equal(await hold(claims, 60), false);

  await anteroom.reset("release");
  await release(claims);
  assert.equal(await hold(claims, 60), false);
});

test("a live session can be held for an hour, and no longer", async () => {
  const { secret, claims } = await startSale("hold");
  const origin = createOrigin({ url, secret });
  assert.equal(await origin.hold(claims, 3600), true);
  await assert.rejects(origin.hold(claims, 3601), { status: 400, message: /seconds/ });
  assert.equal((await anteroom.stats("hold")).active, 1);
});

test("visitors see the stock that the origin sets, and a bad count changes nothing", async () => {
  const { secret } = await startSale("stock");
  const origin = createOrigin({ url, secret });
  await origin.setStock("stock", 7);
  await eventually(async () => (await anteroom.summary("stock")).stock === 7);

  for (const count of [NaN, undefined, null, -1, 1.5, "3"]) {
    await assert.rejects(origin.setStock("stock", count), /whole number/);
  }
  await assert.rejects(origin.setStock("../tokens", 1), /event's id/);
  assert.equal((await anteroom.admin("GET", "/events/stock")).json.stock, 7);

  await origin.setStock("stock", 0);
  assert.equal((await anteroom.admin("GET", "/events/stock")).json.stock, 0);
});

test("each event's session is released with that event's secret", async () => {
  const [first, second] = [await startSale("first"), await startSale("second")];
  const origin = createOrigin({ url, secret: { first: first.secret, second: second.secret } });
  for (const { claims } of [first, second]) {
    await origin.release(claims);
    assert.equal((await anteroom.stats(claims.aud)).released, 1);
  }
  await assert.rejects(origin.setStock("constructor", 1), /no entry for the event "constructor"/);
});

test("a token that is not from the queue causes no call, so it cannot fail a checkout", async (t) => {
  const fetch = t.mock.fn(() => Promise.reject(new Error("Anteroom is down")));
  const origin = createOrigin({ url, secret: { sale: newSecret() }, fetch });
  for (const via of ["off", "bypass", "visit"]) {
    const claims = { aud: "has-no-secret", sid: "s", via };
    await origin.release(claims);
    assert.equal(await origin.hold(claims, 60), true);
  }
  assert.equal(fetch.mock.callCount(), 0);

  await assert.rejects(origin.release({ aud: "sale", sid: "from 0.1.0" }), /did not answer/);
  await assert.rejects(origin.release(null), /takes the claims/);
});

test("a wrong secret is refused with Anteroom's reason, and is not shown", async () => {
  const { claims } = await startSale("refused");
  const secret = newSecret();
  await assertFails(() => createOrigin({ url, secret }).release(claims), secret, {
    status: 401,
    code: "unauthorized",
    message: /^Could not release a session of the event "refused": .* 401, unauthorized/,
  });
  assert.equal((await anteroom.stats("refused")).active, 1);
});

test("a server that is not Anteroom is no success, and cannot get the secret logged", async () => {
  const secret = newSecret();
  const setStock = (timeoutMs) => () =>
    createOrigin({ url: otherServer.url, secret, timeoutMs }).setStock("sale", 1);
  const path = "/_anteroom/v1/admin/events/sale";

  await assertFails(setStock(), secret, { status: 200, message: /Check `url`/ });

  otherServer.on(path, ({ headers }, response) =>
    response.writeHead(500).end(JSON.stringify({ code: "oops", detail: headers.authorization })),
  );
  await assertFails(setStock(), secret, { status: 500 });

  otherServer.on(path, (_, response) => response.writeHead(307, { Location: "/away" }).end());
  await assertFails(setStock(), secret, { status: 307 });
  assert.deepEqual(otherServer.seen("/away"), []);

  otherServer.on(path, () => {});
  await assertFails(setStock(50), secret, /did not answer/);
});

test("bad options are refused at once, without showing a secret", async () => {
  const secret = newSecret();
  const mistakes = [
    [undefined, /`url` must be/],
    [{ url: secret, secret: url }, /`url` must be/],
    [{ url }, /`secret` must be/],
    [{ url, secret: `${secret}\n${secret}` }, /`secret` must be/],
    [{ url, secret: [secret] }, /by event id/],
    [{ url, secret: {} }, /by event id/],
    [{ url, secret: { sale: secret, presale: undefined } }, /`secret\["presale"\]` must be/],
  ];
  for (const [options, message] of mistakes) {
    await assertFails(async () => createOrigin(options), secret, { name: "TypeError", message });
  }
});
