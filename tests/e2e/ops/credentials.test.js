// Origins' secrets, tried on every operator route. team/roles.test.js has the other credentials.

import assert from "node:assert/strict";
import { randomBytes, randomUUID } from "node:crypto";
import { test } from "node:test";
import { decodeJwt } from "jose";
import {
  INVITE_SECRET,
  STILL,
  assertProblem,
  createBoard,
  eventually,
  makeInvite,
  startSite,
} from "../../support/index.js";
import { servedRoutes } from "../../support/input/routes.js";

const [ORIGIN_TOKEN, SCORER_TOKEN] = [randomUUID(), randomUUID()];
const { anteroom, origin } = await startSite();
const originAccess = { secret: ORIGIN_TOKEN };
const webhook = {
  url: `${origin.url}/hook`,
  secret: `whsec_${randomBytes(32).toString("base64")}`,
};
await anteroom.createEvent("sale", { originAccess, webhook, invites: { secret: INVITE_SECRET } });
await anteroom.createEvent("other", { ...STILL, originAccess: { secret: randomUUID() } });
// Boards and events may share an id, and still not a secret.
const board = await createBoard(anteroom, "sale", { originAccess: { secret: SCORER_TOKEN } });
await board.write({ member: "member", set: 1 });
await createBoard(anteroom, "other", { originAccess: { secret: randomUUID() } });

const [E, B] = ["/events/{event}", "/boards/{board}"];
const ROUTES = servedRoutes()
  .filter((route) => route.includes(" /v1/admin/"))
  .map((route) => route.replace("/v1/admin", ""));
const BODIES = {
  [`PUT ${E}`]: STILL,
  [`PATCH ${E}`]: { stock: 5 },
  [`POST ${E}/admit`]: { count: 1 },
  [`POST ${E}/sessions/{name}/hold`]: { seconds: 60 },
  "POST /routes/check": { events: [] },
  [`PUT ${B}`]: {},
  [`PATCH ${B}`]: { top: 5 },
  [`POST ${B}/scores`]: { member: "member", add: 1 },
};

const send = (token, method, path, json) =>
  anteroom.admin(method, path, { json, headers: { Authorization: `Bearer ${token}` } });

/** The routes on which `token` succeeds. All others must refuse it with one of `refusals`. */
async function routesOpenTo(token, id, refusals) {
  const open = [];
  for (const route of ROUTES) {
    const [method, template] = route.split(" ");
    const name = template.includes("/sessions/") ? await newSession() : "member";
    const path = template.replace(/\{(event|board)\}/, id).replace("{name}", name);
    const response = await send(token, method, path, BODIES[route]);
    if (response.status < 300) open.push(route);
    else assert.ok(refusals.includes(response.json.code), `${route}: ${response.text}`);
  }
  return new Set(open);
}

async function newSession() {
  const { token } = await anteroom.visitor("sale").enter();
  return decodeJwt(token).sid;
}

await anteroom.visitor("sale").enter({ invite: await makeInvite("sale", "member") });

test("an origin may read stats, admit, release, hold and set stock, and no more", async () => {
  const rights = [
    `GET ${E}/stats`,
    `POST ${E}/admit`,
    `POST ${E}/sessions/{name}/release`,
    `POST ${E}/sessions/{name}/hold`,
    `PATCH ${E}`,
  ];
  const open = await routesOpenTo(ORIGIN_TOKEN, "sale", ["forbidden", "unauthorized"]);
  assert.deepEqual(open, new Set(rights));
  assertProblem(await send(ORIGIN_TOKEN, "POST", "/events/sale/reset"), 403, "forbidden");
  assert.equal((await anteroom.admin("GET", "/events/sale")).json.stock, 5);
});

test("an origin cannot change another setting along with the stock", async () => {
  const before = (await anteroom.admin("GET", "/events/sale")).json;
  for (const patch of [{ state: "off" }, { stock: 1, state: "off" }, { originAccess: null }]) {
    assertProblem(await send(ORIGIN_TOKEN, "PATCH", "/events/sale", patch), 403, "forbidden");
  }
  assert.deepEqual((await anteroom.admin("GET", "/events/sale")).json, before);
});

test("an origin's PATCH is answered with the stock, and no other setting", async () => {
  const secret = randomUUID();
  await anteroom.createEvent("stocked", { stock: 9, originAccess: { secret }, webhook });
  for (const [patch, stock] of [
    [{}, 9],
    [{ stock: 5 }, 5],
  ]) {
    const response = await send(secret, "PATCH", "/events/stocked", patch);
    assert.equal(response.status, 200, response.text);
    assert.deepEqual(response.json, { id: "stocked", stock });
  }
});

test("an origin's secret opens nothing in another event, and a wrong one nothing at all", async () => {
  const refusals = ["forbidden", "unauthorized"];
  assert.deepEqual(await routesOpenTo(ORIGIN_TOKEN, "other", refusals), new Set());
  for (const token of ["", randomUUID()]) {
    assert.deepEqual(await routesOpenTo(token, "sale", ["unauthorized"]), new Set());
  }
});

test("a board's origin may write scores and read members and stats, of that board only", async () => {
  const rights = [`POST ${B}/scores`, `GET ${B}/members/{name}`, `GET ${B}/stats`];
  const refusals = ["forbidden", "unauthorized"];
  assert.deepEqual(await routesOpenTo(SCORER_TOKEN, "sale", refusals), new Set(rights));
  assert.deepEqual(await routesOpenTo(SCORER_TOKEN, "other", refusals), new Set());
  assertProblem(await send(SCORER_TOKEN, "GET", "/boards/sale/scores"), 403, "forbidden");
});

test("an origin's secret is never returned, and stops working once replaced", async () => {
  for (const path of ["/events", "/events/sale"]) {
    assert.ok(!(await anteroom.admin("GET", path)).text.includes(ORIGIN_TOKEN));
  }
  const secret = randomUUID();
  await anteroom.patch("sale", { originAccess: { secret } });
  const stats = (token) => send(token, "GET", "/events/sale/stats");
  await eventually(async () => assertProblem(await stats(ORIGIN_TOKEN), 401));
  assert.equal((await stats(secret)).status, 200);
});
