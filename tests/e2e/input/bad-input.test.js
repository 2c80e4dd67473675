// Malformed requests to every route get a clear refusal, never a 500, and change nothing.

import assert from "node:assert/strict";
import { test } from "node:test";
import { API, NAVIGATION, STILL, assertProblem, startSite } from "../../support/index.js";

const { anteroom, origin } = await startSite();
await anteroom.createEvent("sale", { ...STILL, routes: ["/tickets/*"] });
const [waiter] = await anteroom.queue("sale", 1);

const OPERATOR = { Authorization: `Bearer ${anteroom.env.ADMIN_TOKEN}` };

/** Each route, with `{}` for the event's id, and the methods that it takes. */
const ROUTES = Object.entries({
  "/jwks.json": ["GET"],
  "/events/{}": ["GET"],
  "/events/{}/join": ["POST"],
  "/events/{}/status": ["GET"],
  "/events/{}/enter": ["GET", "POST", "PUT", "PATCH", "DELETE"],
  "/keepalive": ["POST"],
  "/events/{}/renew": ["POST"],
  "/events/{}/session": ["GET"],
  "/events/{}/leave": ["POST"],
  "/admin/events": ["GET"],
  "/admin/events/{}": ["GET", "PUT", "PATCH", "DELETE"],
  "/admin/events/{}/stats": ["GET"],
  "/admin/events/{}/admit": ["POST"],
  "/admin/events/{}/sessions/1/release": ["POST"],
  "/admin/events/{}/reset": ["POST"],
});
const CALLS = ROUTES.flatMap(([route, methods]) => methods.map((method) => [method, route]));

const SEGMENTS = [
  "%",
  "%00",
  "%ff%fe",
  "%2f",
  "SALE",
  "-a",
  "a;b",
  "%F0%9F%8E%9F",
  "a".repeat(4000),
];

const CREDENTIALS = [
  ...["", ".", "..", "a.b.c", "e30.e30.", "bnVsbA.bnVsbA.AA", '"', "%", "=;=;", "\xff\xfe"],
  "A".repeat(5000),
  ".".repeat(5000),
  waiter.ticket.slice(0, -2),
  `${waiter.ticket}AA`,
];

const BODIES = [
  ...["{", "null", "[]", '"text"', "a=1", "\0", "{}{}", '{"\\ud800": 1}', '{"__proto__": {}}'],
  ...["-1", "1.5", "1e999", "18446744073709551616", '"1"', "[]"].flatMap((number) => [
    `{"ratePerMinute": ${number}}`,
    `{"count": ${number}}`,
  ]),
  "[".repeat(50_000),
  `${'{"poll":'.repeat(5000)}1${"}".repeat(5000)}`,
  Buffer.from([0xff, 0xfe, 0x7b, 0x00]),
];

function send(method, route, { event = "sale", ...options }) {
  return anteroom.request(API + route.replace("{}", event), { method, ...options });
}

function assertRefused(response, statuses, what) {
  assert.ok(statuses.includes(response.status), `${what} answered ${response.status}`);
  assertProblem(response, response.status);
}

/** `value` in every header that Anteroom reads, and in its cookies. */
function carriers(value) {
  const names = ["Anteroom-Ticket", "Anteroom-Token", "Idempotency-Key", "CF-Connecting-IP"];
  return [
    Object.fromEntries([...names, "Authorization", "Origin"].map((name) => [name, value])),
    { Cookie: `${value}; anteroom_ticket_sale=${value}; anteroom_token_sale=${value}` },
  ];
}

test("a method that a route does not take is a 405 that lists those it does", async () => {
  for (const [route, methods] of ROUTES) {
    for (const method of ["GET", "POST", "PUT", "PATCH", "DELETE", "PROPFIND"]) {
      if (methods.includes(method)) continue;
      const response = await send(method, route, { headers: OPERATOR });
      assertProblem(response, 405, "method_not_allowed");
      assert.equal(response.headers.allow, methods.join(", "));
    }
  }
});

test("a malformed event id, session id or route is refused", async () => {
  for (const segment of SEGMENTS) {
    const calls = [
      ...CALLS.filter(([, route]) => route.includes("{}")),
      ["POST", "/admin/events/sale/sessions/{}/release"],
      ["GET", "/{}"],
    ];
    for (const [method, route] of calls) {
      const response = await send(method, route, { event: segment, headers: OPERATOR });
      assertRefused(response, [400, 404], `${method} ${route} with ${segment.slice(0, 20)}`);
    }
  }
});

test("a malformed ticket, token or admin token opens nothing", async () => {
  const guarded = CALLS.filter(([, route]) => /admin|status|renew|session|leave/.test(route));
  for (const headers of CREDENTIALS.flatMap(carriers)) {
    for (const [method, route] of guarded) {
      assertRefused(await send(method, route, { headers }), [401, 403], `${method} ${route}`);
    }
    assertProblem(await anteroom.request("/tickets/a", { headers }), 429);
  }
  assert.deepEqual(origin.seen("/tickets/a"), []);
});

test("a visitor with malformed cookies joins at the back", async () => {
  for (const value of CREDENTIALS) {
    const [, headers] = carriers(value);
    assert.ok((await send("POST", "/events/{}/join", { headers })).json.position > 1);
    const page = await anteroom.request("/tickets/a", { headers: { ...NAVIGATION, ...headers } });
    assert.equal(page.status, 429);
  }
});

test("a malformed return address is never a server error", async () => {
  for (const segment of SEGMENTS) {
    const { status } = await waiter.call("GET", `enter?return=${segment}&${segment}`);
    assert.ok(status < 500, `${segment.slice(0, 20)} answered ${status}`);
  }
});

test("a malformed path under a guarded route never reaches the origin", async () => {
  for (const segment of [...SEGMENTS, "%252e%252e", "..;/x", "\\", "%25".repeat(500)]) {
    assertRefused(await anteroom.request(`/tickets/${segment}`), [400, 429], segment.slice(0, 20));
  }
  assert.deepEqual(origin.requests, []);
});

test("a malformed body is refused, and changes nothing", async () => {
  const settings = async () => (await anteroom.admin("GET", "/events/sale")).json;
  const before = await settings();
  for (const body of BODIES) {
    for (const [method, route] of [
      ["PUT", "/admin/events/{}"],
      ["PATCH", "/admin/events/{}"],
      ["POST", "/admin/events/{}/admit"],
    ]) {
      const response = await send(method, route, { body, headers: OPERATOR });
      assertRefused(response, [400, 422], `${method} ${route} with ${body.slice(0, 40)}`);
    }
  }
  assert.deepEqual(await settings(), before);
  assert.partialDeepStrictEqual(await waiter.poll(), { status: "QUEUED", position: 1 });
});

test("a body nested to any depth is refused as bad input", async () => {
  for (let depth = 120; depth <= 130; depth++) {
    const body = `${'{"poll":'.repeat(depth)}1${"}".repeat(depth)}`;
    const response = await send("PUT", "/admin/events/{}", { body, headers: OPERATOR });
    assertRefused(response, [400, 422], `depth ${depth}`);
  }
});
