// A presale, a general sale and site-wide protection, on one site.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { decodeJwt } from "jose";
import { API, INVITE_SECRET, NAVIGATION, aSecondPast, inSeconds } from "../../support/index.js";
import {
  assertFromOrigin,
  assertProblem,
  assertWaitingPage,
  startSite,
} from "../../support/index.js";

const { anteroom, origin } = await startSite();

const audienceOf = ({ headers }) =>
  headers["anteroom-token"] && decodeJwt(headers["anteroom-token"]).aud;

test("under steady requests across a handover, none reaches the origin without a token", async () => {
  const [routes, guardUntil] = [["/tickets/*"], inSeconds(5)];
  await anteroom.createEvent("general", {
    routes,
    priority: 1,
    guardFrom: guardUntil,
    preQueueAt: inSeconds(-1),
    opensAt: inSeconds(-1),
  });
  await anteroom.createEvent("presale", { routes, priority: 2, guardUntil });
  const [shopper, camper] = await Promise.all(
    ["presale", "general"].map((it) => anteroom.visitor(it).enter()),
  );
  const latecomer = anteroom.visitor("presale");
  await latecomer.join();

  const refusedBy = [];
  assertProblem(await camper.request("/tickets/a"), 429, "admission_required");
  while (Date.now() < Date.parse(guardUntil) + 1500) {
    const [stranger, own] = await Promise.all([
      anteroom.request("/tickets/a"),
      shopper.request("/tickets/b"),
    ]);
    assertFromOrigin(own);
    if (refusedBy.at(-1) !== stranger.json.event) refusedBy.push(stranger.json.event);
  }
  assert.deepEqual(refusedBy, ["presale", "general"]);
  assert.deepEqual(origin.seen("/tickets/a"), []);
  assert.deepEqual(new Set(origin.seen("/tickets/b").map(audienceOf)), new Set(["presale"]));
  assertFromOrigin(await camper.request("/tickets/c"));

  // Neither a ticket of the presale's nor its wait page gives a way in now.
  assert.partialDeepStrictEqual(await latecomer.poll(), { status: "CLOSED", finished: true });
  await anteroom.patch("general", { ratePerMinute: 0 });
  assertWaitingPage(await latecomer.navigate(`${API}/events/presale/wait?return=/tickets/d`));
  assert.deepEqual(origin.seen("/tickets/d"), []);

  origin.on("/tickets/pay", (_, response) =>
    response.writeHead(200, { "Anteroom-Release": "1" }).end(),
  );
  assert.equal((await shopper.request("/tickets/pay", { method: "POST" })).status, 200);
  assert.equal((await shopper.request("/tickets/b")).json.event, "general");
});

test("camping on a page with the site's token gains nothing, and a finished sale stops guarding", async () => {
  await anteroom.createEvent("site", { routes: ["/shop/*"] });
  const camper = await anteroom.visitor("site").enter();
  const [guardFrom, guardUntil] = [inSeconds(2), inSeconds(5)];
  await anteroom.createEvent("drop", {
    routes: ["/shop/*/buy?sku=7"],
    priority: 1,
    ratePerMinute: 0,
    guardFrom,
    guardUntil,
  });
  const buy = (query) => camper.request(`/shop/shoes/buy?${query}`, { method: "POST" });

  assertFromOrigin(await buy("sku=7"));
  await aSecondPast(guardFrom);
  for (const query of ["sku=7", "SKU=07"]) assert.equal((await buy(query)).json.event, "drop");
  assertFromOrigin(await buy("sku=8"));
  await aSecondPast(guardUntil);
  assertFromOrigin(await buy("sku=7"));
});

test("a secret header and a file's extension bypass the queue, and the origin never sees the header", async () => {
  const bypass = { extensions: ["css"], header: { name: "X-Monitor", secret: INVITE_SECRET } };
  const shown = await anteroom.createEvent("app", { routes: ["/app/*"], ratePerMinute: 0, bypass });
  assert.deepEqual(shown.bypass.header, { name: "X-Monitor" });

  for (const path of ["/app/health", "/elsewhere"]) {
    assertFromOrigin(await anteroom.request(path, { headers: { "X-Monitor": INVITE_SECRET } }));
    assert.equal(origin.seen(path)[0].headers["x-monitor"], undefined);
  }
  assertWaitingPage(
    await anteroom.request("/app/health", { headers: { ...NAVIGATION, "X-Monitor": "guess" } }),
  );
  // With another value it may be the site's own header, such as a payment's signature.
  await anteroom.request("/hook", { method: "POST", headers: { "X-Monitor": "t=1,v1=abc" } });
  assert.equal(origin.seen("/hook")[0].headers["x-monitor"], "t=1,v1=abc");
  assertFromOrigin(await anteroom.request("/app/site.css"));
  assertProblem(await anteroom.request("/app/site.css", { method: "POST" }), 429);
});

test("an operator can ask which event guards a URL", async () => {
  await anteroom.createEvent("later", { routes: ["/later"], guardFrom: inSeconds(600) });
  const ask = (query) => anteroom.admin("GET", `/guard?${new URLSearchParams(query)}`);
  const now = (await ask({ url: "/later" })).json;
  assert.partialDeepStrictEqual(now, {
    event: null,
    covering: [{ event: "later", verdict: "notYet" }],
  });
  assert.equal(
    (await ask({ url: "https://a.test/later", time: inSeconds(700) })).json.event,
    "later",
  );
  assert.match((await ask({ url: "later" })).json.detail, /^url: /);
  assert.match((await ask({ url: "/", time: "soon" })).json.detail, /^time: /);
});

test("the guide's three events take the tickets in turn", async () => {
  const { anteroom } = await startSite();
  const guide = readFileSync(new URL("../../../docs/season.md", import.meta.url), "utf8");
  const blocks = guide.match(/(?<=```json)[^`]+/g).map((text) => JSON.parse(text));
  for (const secret of [blocks[1].invites.secret, "replace this with 32 or more random bytes"]) {
    const json = { ...blocks[1], invites: { secret } };
    assert.match(
      (await anteroom.admin("PUT", "/events/a", { json })).json.detail,
      /^invites.secret: /,
    );
  }
  blocks[1].invites.secret = INVITE_SECRET;
  for (const [index, id] of ["site", "presale", "general"].entries())
    await anteroom.createEvent(id, blocks[index]);

  const guardOn = async (day) =>
    (await anteroom.admin("GET", `/guard?url=/tickets/1&time=2027-${day}T12:00:00Z`)).json.event;
  assert.deepEqual(await Promise.all(["02-28", "03-01", "03-03", "03-10"].map(guardOn)), [
    "site",
    "presale",
    "general",
    "site",
  ]);
});
