// A shop that verifies every token keeps selling whatever its operator does. The Express example is
// started once, behind the real gate, and the tests take it through a year in order.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { after, test } from "node:test";
import { NAVIGATION, eventually, inSeconds, request, startAnteroom } from "../../support/index.js";
import { freePort, startServer } from "../../support/programs/programs.js";

const port = await freePort();
const anteroom = await startAnteroom({ origin: `http://127.0.0.1:${port}` });
after(anteroom.stop);
const shop = await startServer(["node", "examples/verifiers/express.js"], {
  port,
  env: { ANTEROOM_URL: anteroom.url, EVENT: "presale,general,site" },
});
after(shop.stop);

const STAFF = { "X-Staff": randomBytes(32).toString("hex") };
const bypass = { header: { name: "X-Staff", secret: STAFF["X-Staff"] } };
await anteroom.createEvent("presale", { routes: ["/*"], priority: 2, bypass });

/** Opens the shop in a new browser, which must be let in by this `event` and for this reason. */
function arrive(expected, headers) {
  // A change of settings may take a moment to reach the gate.
  return eventually(async () => {
    const shopper = anteroom.visitor(expected.event);
    const page = await shopper.navigate("/", headers);
    assert.equal(page.status, 200, page.text);
    assert.deepEqual(page.json, expected);
    return shopper;
  });
}

/** Sends an order form. Each differs, so that the gate does not take it for a second tap. */
async function order(shopper, headers) {
  const response = await shopper.request("/orders", {
    method: "POST",
    headers: {
      ...NAVIGATION,
      Origin: anteroom.url,
      "Sec-Fetch-Site": "same-origin",
      "Content-Type": "application/x-www-form-urlencoded",
      ...headers,
    },
    body: `form=${randomBytes(8).toString("hex")}`,
  });
  return response.status;
}

/** A shopper's first order is taken, and a second is not, even from a copy of their cookies. */
async function assertOrdersOnce(shopper, via, headers) {
  const copy = anteroom.visitor(shopper.event, { jar: shopper.jar.cloneSync() });
  assert.equal(await order(shopper, headers), 201);
  assert.equal(await order(shopper, headers), 409);

  // The gate may send a copy of a released session back to the queue. It lets every other copy
  // through, so that only the shop's limit on the `sid` can stop it.
  const refusals = via === "queue" ? [307, 409, 429] : [409];
  const status = await order(copy, headers);
  assert.ok(refusals.includes(status), `the copy got ${status}`);
}

async function assertSells(expected, headers) {
  const shoppers = [await arrive(expected, headers), await arrive(expected, headers)];
  for (const shopper of shoppers) await assertOrdersOnce(shopper, expected.via, headers);
}

test("whoever goes around the gate is refused", async () => {
  assert.equal((await request(shop.url, "/orders", { method: "POST" })).status, 401);
});

test("it sells to those who queue", () => assertSells({ event: "presale", via: "queue" }));

test("it sells to staff who bypass the queue", () =>
  assertSells({ event: "presale", via: "bypass" }, STAFF));

test("it sells while the event is off, also to a shopper who had queued", async (t) => {
  const queued = await arrive({ event: "presale", via: "queue" });
  await anteroom.patch("presale", { state: "off" });
  t.after(() => anteroom.patch("presale", { state: "open" }));
  await assertSells({ event: "presale", via: "off" });
  await assertOrdersOnce(queued, "off");
});

test("it sells to both events' shoppers across a handover", async () => {
  const early = await arrive({ event: "presale", via: "queue" });
  await anteroom.createEvent("general", { routes: ["/*"], priority: 1 });
  await anteroom.patch("presale", { guardUntil: inSeconds(-60) });
  await assertSells({ event: "general", via: "queue" });
  assert.deepEqual((await early.navigate("/")).json, { event: "presale", via: "queue" });
  await assertOrdersOnce(early, "queue");
});

test("it sells after the last event has finished", async () => {
  await anteroom.patch("general", { guardUntil: inSeconds(-1) });
  await assertSells({ event: "general", via: "off" });
});

test("it sells on a quiet site", async () => {
  await anteroom.createEvent("site", { routes: ["/*"], queueing: "atPeak" });
  await assertSells({ event: "site", via: "visit" });
  assert.equal((await anteroom.stats("site")).joined, 0);
});
