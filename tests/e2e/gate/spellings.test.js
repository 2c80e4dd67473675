// The other ways in which frameworks and servers reach a page, through the real gate.

import assert from "node:assert/strict";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import {
  NAVIGATION,
  assertFromOrigin,
  assertProblem,
  assertWaitingPage,
  startSite,
} from "../../support/index.js";

const { anteroom, origin } = await startSite();
const FORM = { "Content-Type": "application/x-www-form-urlencoded" };

await anteroom.createEvent("sale", {
  routes: ["/tickets/*", "/checkout", "/cart/*", "/event.php?id=7"],
  ratePerMinute: 0,
  bypass: { extensions: ["css"] },
});

test("a page's data, its front controller and its formats are guarded, and a token opens them", async () => {
  const lines = [
    ["GET", "/_next/data/BUILD/tickets/42.json"],
    ["GET", "/tickets.data"],
    ["POST", "/tickets.data"],
    ["GET", "/index.php/tickets/42"],
    ["POST", "/checkout.json"],
  ];
  for (const [method, path] of lines) {
    assertProblem(await anteroom.request(path, { method }), 429, "admission_required");
  }
  assert.deepEqual(origin.requests, []);

  await anteroom.admit("sale", { count: 1 });
  const shopper = await anteroom.visitor("sale").enter();
  for (const [method, path] of lines) assertFromOrigin(await shopper.request(path, { method }));
});

test("a stylesheet is a file, unless someone navigates to it", async () => {
  for (const path of ["/checkout.css", "/cart/x.css"])
    assertFromOrigin(await anteroom.request(path));
  assertWaitingPage(await anteroom.visitor("sale").navigate("/cart/x.css"));
});

test("a header cannot name another path to the origin", async () => {
  const headers = { ...NAVIGATION, "X-Original-URL": "/checkout", "X-Rewrite-URL": "/checkout" };
  assertFromOrigin(await anteroom.request("/about", { headers }));
  assert.doesNotMatch(JSON.stringify(origin.seen("/about")), /checkout/);
});

test("a parameter in a body is guarded, and any other body reaches the origin whole", async () => {
  origin.on("/event.php", async (request, response) => {
    const body = await buffer(request);
    response.writeHead(200, { "X-Length": String(request.headers["content-length"]) }).end(body);
  });
  const post = (body) => anteroom.request("/event.php", { method: "POST", headers: FORM, body });
  assertProblem(await post("seat=1&id=7"), 429, "admission_required");
  assertProblem(await post(`note=${"a".repeat(2_000_000)}&id=7`), 429, "admission_required");

  for (const body of ["id=8", `note=${"ä".repeat(300_000)}&id=8`]) {
    const response = await post(body);
    assert.ok(response.text === body);
    assert.equal(response.headers["x-length"], String(Buffer.byteLength(body)));
  }
});
