// The admin API for events and their settings.

import assert from "node:assert/strict";
import { test } from "node:test";
import { API, STILL, assertFromOrigin, assertProblem, startSite } from "../../support/index.js";

const { anteroom } = await startSite();

const settingsOf = async (event) => (await anteroom.admin("GET", `/events/${event}`)).json;

test("every admin route needs the admin token", async () => {
  const before = await anteroom.createEvent("locked");
  const token = anteroom.env.ADMIN_TOKEN;
  const routes = [
    ["GET", ""],
    ...["GET", "PUT", "PATCH", "DELETE"].map((method) => [method, "/locked"]),
    ["GET", "/locked/stats"],
    ...["admit", "reset", "sessions/1/release"].map((action) => ["POST", `/locked/${action}`]),
  ];

  for (const [method, path] of routes) {
    for (const wrong of [null, "Bearer", `Bearer ${token}x`, `Bearer ${token.slice(0, -1)}`]) {
      const headers = wrong ? { Authorization: wrong } : {};
      assertProblem(await anteroom.request(`${API}/admin/events${path}`, { method, headers }), 401);
    }
  }
  assert.deepEqual(await settingsOf("locked"), before);
});

test("an event needs only a rate, and is listed with its defaults", async () => {
  const { json } = await anteroom.admin("PUT", "/events/plain", { json: { ratePerMinute: 60 } });

  assert.partialDeepStrictEqual(json, {
    id: "plain",
    ratePerMinute: 60,
    sessionSeconds: 300,
    maxSessionSeconds: 3600,
    turnSeconds: 90,
    lateSeconds: 600,
    poll: { minMs: 1000, maxMs: 60_000 },
    state: "open",
    expectedCrowd: 100_000,
  });
  assert.deepEqual(await settingsOf("plain"), json);
  assert.partialDeepStrictEqual((await anteroom.admin("GET", "/events")).json, {
    events: [{ id: "plain" }],
  });
});

test("settings that were read can be written back unchanged", async () => {
  const settings = await anteroom.createEvent("round-trip", { title: "Tour", maxActive: 5 });

  assert.deepEqual(await anteroom.createEvent("round-trip", settings), settings);
});

test("bad settings are refused by field name and change nothing", async () => {
  const before = await anteroom.createEvent("strict");
  const mistakes = [
    ["ratePerMinute", { ratePerMinute: -1 }],
    ["ratePerMinute", { ratePerMinute: "fast" }],
    ["ratePerMinute", { ratePerMinute: null }],
    ["maxActive", { maxActive: 1.5 }],
    ["sessionSeconds", { sessionSeconds: 1 }],
    ["turnSeconds", { turnSeconds: 1e30 }],
    ["minMs", { poll: { minMs: 199 } }],
    ["poll", { poll: { minMs: 5000, maxMs: 1000 } }],
    ["state", { state: "ajar" }],
    ["routes", { routes: "/tickets/*" }],
    ["routes", { routes: [""] }],
    ["maxActve", { maxActve: 10 }],
  ];

  for (const method of ["PUT", "PATCH"]) {
    for (const [field, mistake] of mistakes) {
      const json = { ratePerMinute: 1, title: "Changed", ...mistake };
      const response = await anteroom.admin(method, "/events/strict", { json });
      assertProblem(response, 422, "invalid_settings");
      assert.match(response.json.detail, new RegExp(field));
    }
    assertProblem(await anteroom.admin(method, "/events/strict", { body: "{" }), 400);
  }
  assert.deepEqual(await settingsOf("strict"), before);
});

test("a refused event is not created", async () => {
  assertProblem(await anteroom.admin("PUT", "/events/empty", { json: {} }), 422);
  assertProblem(
    await anteroom.admin("PATCH", "/events/empty", { json: { ratePerMinute: 1 } }),
    404,
  );
  assertProblem(await anteroom.admin("GET", "/events/empty"), 404);
});

test("a patch changes what it names, removes what is null, and keeps the queue", async () => {
  await anteroom.createEvent("patched", { ...STILL, title: "Tour", maxActive: 5 });
  const [, second] = await anteroom.queue("patched", 2);
  const settings = await anteroom.patch("patched", { poll: { minMs: 90_000 }, maxActive: null });

  assert.equal(settings.title, "Tour");
  assert.deepEqual(settings.poll, { minMs: 90_000, maxMs: STILL.poll.maxMs });
  assert.equal(settings.maxActive ?? null, null);
  assert.equal((await second.poll()).position, 2);
});

test("two events cannot guard the same path", async () => {
  await anteroom.createEvent("first", { routes: ["/shows/*"] });

  for (const route of ["/shows/*", "/shows/late/*", "/SHOWS/a", "/*", "shop.example.com/shows/*"]) {
    const json = { ratePerMinute: 1, routes: [route] };
    assertProblem(await anteroom.admin("PUT", "/events/second", { json }), 409, "routes_overlap");
  }
  assertProblem(await anteroom.admin("GET", "/events/second"), 404);
  await anteroom.createEvent("second", { routes: ["/showstoppers/*"] });
});

test("a deleted event is gone, and its routes are open", async () => {
  await anteroom.createEvent("brief", { routes: ["/brief/*"] });

  assert.equal((await anteroom.admin("DELETE", "/events/brief")).status, 204);
  assertProblem(await anteroom.admin("GET", "/events/brief"), 404);
  assertProblem(await anteroom.visitor("brief").call("POST", "join"), 404);
  assertFromOrigin(await anteroom.request("/brief/a"));
});
