// Every role on every operator route: what it may do, and what each answer holds.

import assert from "node:assert/strict";
import { randomBytes, randomUUID } from "node:crypto";
import { readFile, readdir } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { decodeJwt } from "jose";
import {
  INVITE_SECRET,
  assertProblem,
  createBoard,
  eventually,
  inSeconds,
  makeInvite,
  startSite,
} from "../../support/index.js";
import { servedRoutes } from "../../support/input/routes.js";
import { addColleague, withToken } from "../../support/team.js";

const READ_TOKEN = randomUUID();
const { anteroom, origin } = await startSite({ env: { READ_TOKEN } });

const [WEBHOOK_KEY, ORIGIN_SECRET] = [randomUUID(), randomUUID()];
const webhook = {
  url: `${origin.url}/hook/${WEBHOOK_KEY}`,
  secret: `whsec_${randomBytes(32).toString("base64")}`,
};
const SETTINGS = {
  ratePerMinute: 6000,
  invites: { secret: INVITE_SECRET },
  originAccess: { secret: ORIGIN_SECRET },
};
const SECRETS = [
  INVITE_SECRET,
  ORIGIN_SECRET,
  webhook.secret,
  READ_TOKEN,
  anteroom.env.ADMIN_TOKEN,
];
await anteroom.createEvent("stranger", { title: "Stranger" });
await createBoard(anteroom, "stranger");

const [E, P, B] = ["/events/{event}", "/pools/{pool}", "/boards/{board}"];
const has = (fields) => (answer) => assert.partialDeepStrictEqual(answer.json, fields);
const says = (pattern) => (answer) => assert.match(answer.text, pattern);
const isEmpty = (answer) => assert.equal(answer.status, 204);

/** In the order tried: the least role that may use each route, a claim about its answer, and what to send. */
const ROUTES = {
  "GET /me": ["reader", says(/"role"/)],
  "GET /events": ["reader", says(/"id":"sale"/)],
  "GET /stats": ["reader", has({ stats: { sale: { admitted: 1 } } })],
  "GET /audit": ["reader", says(/"webhook.url"/)],
  "GET /metrics": ["reader", says(/event="sale"/)],
  "POST /routes/check": ["operator", isEmpty, { json: { events: [] } }],
  "GET /guard": ["reader", has({ event: null }), { query: "?url=/" }],
  [`GET ${E}`]: ["reader", has({ ratePerMinute: 6000 })],
  [`GET ${E}/stats`]: ["reader", has({ admitted: 1 })],
  [`GET ${E}/readiness`]: ["reader", has({ findings: [{ code: "no_routes" }] })],
  [`POST ${E}/readiness`]: ["operator", has({ findings: [{ code: "no_routes" }] })],
  [`GET ${E}/history`]: ["reader", says(/"webhook"/)],
  [`GET ${E}/report`]: ["reader", has({ joined: 1, timeline: [{ action: "patch" }] })],
  [`GET ${E}/deliveries`]: ["reader", has({ reminders: 0 })],
  [`GET ${E}/subjects/{name}`]: ["reader", has({ status: "ADMITTED" })],
  [`GET ${E}/visitors/{name}`]: ["support", has({ status: "ADMITTED" }), { name: "reference" }],
  [`POST ${E}/passes`]: ["support", says(/\/link\?key=/)],
  [`POST ${E}/sessions/{name}/hold`]: [
    "operator",
    has({ active: 1 }),
    { name: "sid", json: { seconds: 60 } },
  ],
  [`POST ${E}/sessions/{name}/release`]: ["support", has({ released: 1 }), { name: "sid" }],
  [`POST ${E}/codes`]: ["operator", has({ total: 2 }), { json: { count: 1 } }],
  [`GET ${E}/codes`]: ["operator", says(/FANS,1/)],
  [`GET ${E}/codes/stats`]: ["reader", says(/^{"total":\d}$/)],
  [`POST ${E}/codes/lookup`]: ["support", has({ used: 0 }), { json: { code: "fans" } }],
  [`POST ${E}/codes/revoke`]: ["support", has({ revoked: true }), { json: { code: "fans" } }],
  [`POST ${E}/codes/restore`]: ["operator", has({ revoked: false }), { json: { code: "fans" } }],
  [`POST ${E}/codes/refund`]: ["support", has({ used: 0 }), { json: { code: "fans" } }],
  [`GET ${E}/networks`]: ["reader", has({ sweeps: [] })],
  [`POST ${E}/sweeps`]: ["operator", has({ id: 1 }), { json: { network: "AS64496" } }],
  [`DELETE ${E}/sweeps/{name}`]: ["operator", has({ id: 1 }), { name: "sweep" }],
  [`POST ${E}/admit`]: ["operator", has({ available: 2 }), { json: { count: 2 } }],
  [`POST ${E}/preview`]: ["operator", says(/<main/)],
  [`POST ${E}/deliveries/test`]: ["operator", says(/msg_sale/)],
  [`POST ${E}/deliveries/resume`]: ["operator", isEmpty],
  [`POST ${E}/deliveries/{name}/retry`]: ["operator", says(/msg_sale/), { name: "delivery" }],
  [`POST ${E}/subjects/{name}/block`]: ["operator", has({ blocked: true })],
  [`DELETE ${E}/subjects/{name}/block`]: ["operator", has({ blocked: false })],
  [`PATCH ${E}`]: ["operator", has({ stock: 5 }), { json: { stock: 5 } }],
  [`PUT ${E}`]: ["operator", has({ ratePerMinute: 1 }), { json: { ratePerMinute: 1 } }],
  [`POST ${E}/reset`]: ["operator", has({ joined: 0 })],
  [`DELETE ${E}`]: ["operator", isEmpty],
  "GET /pools": ["reader", says(/"id":"tour"/)],
  [`GET ${P}`]: ["reader", has({ ratePerMinute: 60 })],
  [`GET ${P}/stats`]: ["reader", has({ admitted: 0 })],
  [`GET ${P}/report`]: ["reader", has({ joined: 0 })],
  [`PATCH ${P}`]: ["operator", has({ maxActive: 5 }), { json: { maxActive: 5 } }],
  [`PUT ${P}`]: ["operator", has({ ratePerMinute: 1 }), { json: { ratePerMinute: 1 } }],
  [`DELETE ${P}`]: ["operator", isEmpty],
  "GET /boards": ["reader", says(/"id":"sale"/)],
  [`GET ${B}`]: ["reader", has({ top: 10 })],
  [`GET ${B}/stats`]: ["reader", has({ members: 1 })],
  [`GET ${B}/scores`]: ["reader", says(/1,member,,7/)],
  [`GET ${B}/members`]: ["reader", has({ members: [{ member: "member" }] })],
  [`GET ${B}/members/{name}`]: ["reader", has({ score: 7 })],
  [`POST ${B}/scores`]: ["operator", has({ score: 8 }), { json: { member: "member", add: 1 } }],
  [`DELETE ${B}/members/{name}`]: ["operator", isEmpty],
  [`PATCH ${B}`]: ["operator", has({ top: 5 }), { json: { top: 5 } }],
  [`PUT ${B}`]: ["operator", has({ top: 10 }), { json: {} }],
  [`DELETE ${B}`]: ["operator", isEmpty],
  "POST /tokens": [
    "admin",
    says(/"token":"anteroom_/),
    { json: { name: "member", role: "reader" } },
  ],
  "GET /tokens": ["admin", has({ tokens: [{ name: "member", role: "reader" }] })],
  "DELETE /tokens/{name}": ["admin", isEmpty],
  "PUT /staff/{name}": [
    "admin",
    has({ role: "reader" }),
    { name: "email", json: { role: "reader" } },
  ],
  "GET /staff": ["admin", has({ staff: [{ email: "ana@example.com" }] })],
  "DELETE /staff/{name}": ["admin", isEmpty, { name: "email" }],
  "DELETE /subjects/{name}": ["admin", isEmpty],
};
const ROLES = ["reader", "support", "operator", "admin"];

/** Makes the event and the board `sale` and the pool `tour` afresh, and returns the names that routes take. */
async function setUp() {
  for (const kind of ["events", "boards"]) await anteroom.admin("DELETE", `/${kind}/sale`);
  await anteroom.createEvent("sale", SETTINGS);
  await anteroom.patch("sale", { webhook });
  const pool = { ratePerMinute: 60, originAccess: SETTINGS.originAccess };
  await anteroom.admin("PUT", "/pools/tour", { json: pool });
  await (await createBoard(anteroom, "sale")).write({ member: "member", set: 7 });
  const { token, standing } = await anteroom
    .visitor("sale")
    .enter({ invite: await makeInvite("sale", "member") });
  const delivery = (await anteroom.admin("POST", "/events/sale/deliveries/test")).json.id;
  await anteroom.admin("POST", "/events/sale/codes", {
    body: "code\nFANS",
    headers: { "Content-Type": "text/csv" },
  });
  return {
    member: "member",
    email: "ana@example.com",
    sweep: 1,
    sid: decodeJwt(token).sid,
    reference: standing.reference,
    delivery,
  };
}

/** Tries every route, claims that just those work for which `may` holds, and returns all that was answered. */
async function tryAll(send, may, event = "sale") {
  const [names, texts] = [await setUp(), []];
  for (const [route, [least, claim, { name = "member", json, query = "" } = {}]] of Object.entries(
    ROUTES,
  )) {
    const [method, template] = route.split(" ");
    const path = template
      .replace("{event}", event)
      .replace("{pool}", "tour")
      .replace("{board}", "sale")
      .replace("{name}", names[name]);
    const answer = await send(method, path + query, json);
    try {
      if (may(least, route)) claim(answer);
      else assertProblem(answer, 403, "forbidden");
    } catch (cause) {
      throw new Error(`${route}: ${answer.status} ${answer.text.slice(0, 300)}`, { cause });
    }
    texts.push(answer.text);
  }
  const all = texts.join("\n");
  for (const secret of [...SECRETS, send.token]) assert.ok(!all.includes(secret));
  return all;
}

test("the table has every operator route", () => {
  const served = servedRoutes().filter((route) => route.includes(" /v1/admin/"));
  assert.deepEqual(
    new Set(Object.keys(ROUTES)),
    new Set(served.map((it) => it.replace("/v1/admin", ""))),
  );
});

for (const [rank, role] of ROLES.entries()) {
  const isEnough = (least) => ROLES.indexOf(least) <= rank;

  test(`the role ${role} does what it may, and sees a webhook's key only if it can set it`, async () => {
    const all = await tryAll(await addColleague(anteroom, { name: role, role }), isEnough);
    assert.equal(all.includes(WEBHOOK_KEY), isEnough("operator"));
    assert.ok(all.includes(origin.url));
  });

  if (role === "admin") continue;
  test(`the role ${role} can be limited to one event, and hears nothing of others`, async () => {
    const send = await addColleague(anteroom, { name: `${role} of one`, role, events: ["sale"] });
    const may = (least, route) => isEnough(least) && !/pools|boards|guard/.test(route);
    assert.doesNotMatch(await tryAll(send, may), /stranger/i);
    await tryAll(send, (least, route) => may(least, route) && !route.includes(E), "stranger");
    for (const path of [
      "/audit?event=stranger",
      "/audit?pool=tour",
      "/audit?board=sale",
      "/metrics?event=stranger",
      "/metrics?board=sale",
    ]) {
      assertProblem(await send("GET", path), 403, "forbidden");
    }
  });
}

test("an operator of one event can use no board and no other route, and an overlap does not name the other event", async () => {
  await setUp();
  await anteroom.patch("stranger", { routes: ["/taken/*"] });
  const send = await addColleague(anteroom, {
    name: "curious",
    role: "operator",
    events: ["sale"],
    routes: ["/taken/*", "/own/*"],
  });
  const patch = (json) => send("PATCH", "/events/sale?dryRun=true", json);
  for (const board of ["stranger", "nothing"]) {
    assertProblem(
      await patch({ order: "ranked", board, opensAt: inSeconds(60) }),
      403,
      "forbidden",
    );
  }
  assertProblem(await patch({ routes: ["/*"] }), 403, "forbidden");
  assert.equal((await patch({ routes: ["/own/shoes"] })).status, 200);
  const overlap = await patch({ routes: ["/taken/*"] });
  assert.equal(overlap.json.code, "routes_overlap");
  assert.doesNotMatch(overlap.text, /stranger/);
});

test("READ_TOKEN reads as a reader does, and sees only a webhook's host", async () => {
  const answers = await tryAll(withToken(anteroom, READ_TOKEN), (least) => least === "reader");
  assert.ok(answers.includes(new URL(webhook.url).host) && !answers.includes(WEBHOOK_KEY));
});

test("a token is stored only as a hash, and ends when it is revoked or expires", async () => {
  const lasting = await addColleague(anteroom, { name: "Zoë / box office", role: "reader" });
  const brief = await addColleague(anteroom, {
    name: "brief",
    role: "reader",
    expiresAt: inSeconds(3),
  });
  assert.equal((await brief("GET", "/me")).status, 200);
  const files = await readdir(anteroom.state, { recursive: true, withFileTypes: true });
  const stored = await Promise.all(
    files
      .filter((it) => it.isFile())
      .map((it) => readFile(join(it.parentPath, it.name)).catch(() => "")),
  );
  assert.ok(stored.some((bytes) => bytes.includes("box office")));
  assert.ok(!stored.some((bytes) => bytes.includes(lasting.token.slice(-32))));

  await anteroom.restart();
  assert.equal((await lasting("GET", "/me")).json.name, "Zoë / box office");
  await anteroom.admin("DELETE", `/tokens/${encodeURIComponent("Zoë / box office")}`);
  assertProblem(await lasting("GET", "/me"), 401, "unauthorized");
  await eventually(async () => assert.match((await brief("GET", "/me")).json.detail, /expired/));
});

test("a token that makes no sense is refused, with the cause", async () => {
  await addColleague(anteroom, { name: "taken", role: "reader" });
  for (const [change, status, detail] of [
    [{ name: "Taken" }, 409, /^name: /],
    [{ name: "admin_token" }, 400, /^name: /],
    [{ name: " " }, 400, /^name: /],
    [{ role: "boss" }, 400, /^role: /],
    [{ role: "admin", events: ["sale"] }, 400, /^events: /],
    [{ routes: ["/a"] }, 400, /^routes: /],
    [{ events: [] }, 400, /^events: /],
    [{ event: "sale" }, 400, /^event: /],
    [{ expiresAt: inSeconds(-5) }, 400, /^expiresAt: /],
  ]) {
    const answer = await anteroom.admin("POST", "/tokens", {
      json: { name: "new", role: "reader", ...change },
    });
    assertProblem(answer, status);
    assert.match(answer.json.detail, detail);
  }
});
