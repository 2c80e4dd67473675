// Nothing that a stranger can send causes a 500, a hang or a restart of the Wasm.
//
// FUZZ_REQUESTS sets how many requests are sent, and FUZZ_SEED which.

import assert from "node:assert/strict";
import { createHmac, randomUUID } from "node:crypto";
import http from "node:http";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { decodeJwt } from "jose";
import { API, HOUR, INVITE_SECRET, NAVIGATION, STILL, TURNSTILE } from "../../support/index.js";
import { createBoard, eventually, inSeconds, makeInvite, sleep } from "../../support/index.js";
import { startSite, startSiteverify } from "../../support/index.js";
import { Mutator } from "../../support/input/mutate.js";
import { startReceiver } from "../../support/shop/receiver.js";
import { servedRoutes } from "../../support/input/routes.js";
import { untilAdmitted } from "../../support/sale.js";
import { restartsOf, trappingWorker } from "../../support/traps.js";

const REQUESTS = Number(process.env.FUZZ_REQUESTS ?? 10_000);
const SEED = process.env.FUZZ_SEED ?? "1";
const AT_ONCE = 8;

/** Well past a long poll's 25 seconds. */
const HANG_MS = 45_000;

const ROUTES = servedRoutes();
const OTHER_SITE = "https://www.shop.example";
const [READ_TOKEN, ORIGIN_TOKEN, PROXY_SECRET] = [randomUUID(), randomUUID(), randomUUID()];

const siteverify = await startSiteverify();
after(siteverify.stop);
const { anteroom, origin } = await startSite({
  worker: trappingWorker(),
  env: { READ_TOKEN, ...siteverify.env },
});
// The timeout drops an idle connection before the runtime does, so that none is reused as it closes.
const agent = new http.Agent({ keepAlive: true, timeout: 2000 });
const random = new Mutator();

origin.on("/sale/moved", (_, response) => {
  response.writeHead(302, { Location: `${origin.url}/sale/a` }).end();
});

// Node would keep a connection whose upgrade it ignored, and then never answer an overlong URL on it.
origin.server.on("upgrade", (_, socket) => {
  socket.on("error", () => {});
  socket.end("HTTP/1.1 404 Not Found\r\nConnection: close\r\nContent-Length: 0\r\n\r\n");
});

/** Makes an event with every feature on, and returns the credentials of its visitors. */
async function createEvent(id, settings) {
  await anteroom.createEvent(id, {
    ...STILL,
    routes: [`/${id}/*`, `*.shop.example/${id}*`],
    bypass: { routes: [`/${id}/img/*`], cidrs: ["192.0.2.0/24", "2001:db8::/32"] },
    invites: { secret: INVITE_SECRET, loginUrl: "/login?next={return}" },
    allowedOrigins: ["https://*.shop.example"],
    cookie: { domain: "shop.example", sameSite: "none" },
    originAccess: { secret: ORIGIN_TOKEN },
    trustedProxy: {
      secret: PROXY_SECRET,
      ipHeader: "X-Forwarded-For",
      hostHeader: "X-Forwarded-Host",
    },
    joinsPerMinutePerIp: 1000,
    page: { logoUrl: "/logo.png", color: "#087" },
    ...settings,
  });
  const join = async (member) => {
    const visitor = anteroom.visitor(id, { jar: null });
    const invite = await makeInvite(id, member);
    await eventually(() => visitor.join({ invite, turnstile: siteverify.solve() }));
    return visitor;
  };
  const [shopper, leaver, waiter] = [await join("ann"), await join("bob"), await join("cy")];
  if (!settings.opensAt) {
    await anteroom.admit(id, { count: 2 });
    await Promise.all([shopper, leaver].map(untilAdmitted));
  }
  return { id, ticket: waiter.ticket, token: shopper.token, spareToken: leaver.token };
}

/** An invite that is well signed, as a shop would sign whatever name a member chose. */
function inviteFor(audience) {
  const sub = random.oneIn(3) ? random.mutate("ann@shop.example") : "ann";
  const exp = random.oneIn(6) ? random.oddJson().slice(0, 500) : 4_000_000_000;
  const claims = `{"aud":"${audience}","sub":${JSON.stringify(sub.slice(0, 500))},"exp":${exp}}`;
  const signed = ['{"alg":"HS256"}', claims].map((part) => Buffer.from(part).toString("base64url"));
  const signature = createHmac("sha256", INVITE_SECRET).update(signed.join("."));
  return [...signed, signature.digest("base64url")].join(".");
}

const UPGRADE = {
  Connection: "Upgrade",
  Upgrade: "websocket",
  "Sec-WebSocket-Version": "13",
  "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
};

/** Valid headers that any request may have. */
const COMMON_HEADERS = [
  { Host: "www.shop.example:8443" },
  { Origin: OTHER_SITE, "Sec-Fetch-Site": "cross-site" },
  { "CF-Connecting-IP": "203.0.113.7" },
  { "CF-Connecting-IP": "2001:db9::7" },
  {
    "Anteroom-Proxy-Secret": PROXY_SECRET,
    "X-Forwarded-For": "198.51.100.1, 203.0.113.9",
    "X-Forwarded-Host": "cdn.shop.example",
    "X-Forwarded-Proto": "https",
  },
  { "Sec-Purpose": "prefetch" },
];

/**
 * Valid requests, as `[method, path, {query, headers, json, body}]`. The admin token is never among
 * them, so no mutation can point a webhook elsewhere.
 */
function examples({ id, ticket, token = ticket, spareToken = ticket }) {
  const [E, B] = [`${API}/events/${id}`, `${API}/boards/league`];
  const [AE, AB] = [`${API}/admin/events/${id}`, `${API}/admin/boards/league`];
  const carrying = (kind, value, of = id) =>
    random.oneIn(2)
      ? { [`Anteroom-${kind}`]: value }
      : { Cookie: `a=1; anteroom_${kind.toLowerCase()}_${of}=${value}; b="2"` };
  const [withTicket, withToken] = [carrying("Ticket", ticket), carrying("Token", token)];
  const [invite, boardInvite] = [inviteFor(id), inviteFor("league")];
  const lang = random.pick(["ko,en;q=0.9,de;q=0.5", "fr-CA, fr;q=0.8, *;q=0.1"]);
  const page = { ...NAVIGATION, "Accept-Language": lang };
  const back = { return: random.pick([`/${id}/a?b=1#c`, `${OTHER_SITE}/a?b=1`]) };
  const offering = (credential) => ({
    ...UPGRADE,
    "Sec-WebSocket-Protocol": `anteroom, ${credential}`,
  });
  const reader = { Authorization: `Bearer ${READ_TOKEN}` };
  const shop = { Authorization: `Bearer ${ORIGIN_TOKEN}`, "Idempotency-Key": "key-1" };
  const sid = token === ticket ? "none" : decodeJwt(token).sid;
  const [method, route] = random.pick(ROUTES).split(" ");
  const anyRoute = route.replace("{event}", id).replace("{board}", "league").replace(/{.*}/, "ann");

  return [
    ["GET", E],
    ["GET", `${E}/page`, { query: { lang } }],
    ["GET", `${E}/page`, { query: { lang } }],
    ["POST", `${E}/join`, { json: { invite, turnstile: siteverify.solve() } }],
    ["POST", `${E}/join`, { headers: { Cookie: `anteroom_invite_${id}=${invite}` } }],
    ["POST", `${E}/join`, { headers: withTicket, json: {} }],
    ["GET", `${E}/status`, { headers: withTicket }],
    ["GET", `${E}/status`, { headers: withTicket, query: { cursor: "17", waitMs: "10" } }],
    ["GET", `${E}/stream`, { headers: { ...withTicket, "Last-Event-ID": "17" } }],
    ["GET", `${E}/socket`, { headers: offering(ticket) }],
    ["GET", `${E}/socket`, { headers: { ...UPGRADE, ...withTicket } }],
    ["GET", `${E}/wait`, { headers: { ...page, ...withTicket }, query: back }],
    ["GET", `${E}/wait`, { headers: withToken, query: back }],
    ["GET", `${E}/enter`, { headers: { ...page, ...withTicket }, query: back }],
    ["POST", `${E}/renew`, { headers: withToken }],
    ["GET", `${E}/session`, { headers: withToken }],
    ["POST", `${E}/leave`, { headers: carrying("Token", spareToken) }],
    ["POST", `${E}/notify`, { headers: withTicket, json: { contact: "ann@shop.example" } }],
    ["OPTIONS", `${E}/join`, { headers: { "Access-Control-Request-Method": "POST" } }],
    ["GET", `/${id}/a/b.html`, { headers: page, query: { seat: "12" } }],
    ["GET", `/${id}/a`, { headers: { ...page, Cookie: `anteroom_invite_${id}=${invite}` } }],
    ["POST", `/${id}/a;v=1`, { headers: withToken, body: "seat=12" }],
    ["GET", `/${id}/moved`, { headers: withToken }],
    ["GET", `/${id}/live`, { headers: { ...UPGRADE, ...withToken } }],
    ["GET", `/${id}/img/../img/%61.png`],
    ["GET", "/_anteroom/client.js", { headers: { "If-None-Match": 'W/"1f", "2e"' } }],
    ["GET", B, { headers: carrying("Invite", boardInvite, "league") }],
    ["GET", `${B}/socket`, { headers: offering(boardInvite), query: { resync: "1" } }],
    ["GET", `${AE}/history`, { headers: reader, query: { minutes: "5", format: "csv" } }],
    ["GET", `${AE}/subjects/ann%40shop.example`, { headers: reader }],
    ["GET", `${API}/admin/metrics`, { headers: reader, query: { event: id, board: "league" } }],
    ["POST", `${AE}/sessions/${sid}/hold`, { headers: shop, json: { seconds: 60 } }],
    ["POST", `${AB}/scores`, { headers: shop, json: { member: "ann", name: "Ann", add: 1.5 } }],
    [
      "POST",
      `${AB}/scores`,
      {
        headers: { Authorization: shop.Authorization, "Content-Type": "text/csv; charset=utf-8" },
        body: 'member,score,name\nann,10,"Ann, A"\nbob,2.5,Bob\n',
      },
    ],
    [method, `/_anteroom${anyRoute}`, { headers: { Authorization: "Bearer wrong" } }],
  ];
}

/** Takes a valid request, and spoils one or two of its parts. */
function nextRequest(event) {
  const [method, path, { query, headers, json, body } = {}] = random.pick(examples(event));
  const own = { ...(json && { "Content-Type": "application/json" }), ...headers };
  const common = Object.assign({}, ...COMMON_HEADERS.filter(() => random.oneIn(5)));
  const request = { method, path, body, query: { ...query }, headers: { ...common, ...own } };
  const fields = Object.fromEntries(
    Object.entries(json ?? {}).map(([name, value]) => [name, JSON.stringify(value)]),
  );
  const bodyOf = () => `{${Object.entries(fields).map(([name, value]) => `"${name}":${value}`)}}`;
  if (json) request.body = bodyOf();

  const spoiling = (object, name) => () => (object[name] = random.mutate(object[name]));
  const spoilingField = (name) => () => {
    const spoilt = random.mutate(String(json[name]));
    const asJson = typeof json[name] === "string" ? JSON.stringify(spoilt) : spoilt;
    fields[name] = random.oneIn(3) ? random.oddJson() : asJson;
    request.body = bodyOf();
  };
  const values = [
    ...Object.keys(request.query).map((name) => spoiling(request.query, name)),
    ...Object.keys(request.headers).map((name) => spoiling(request.headers, name)),
    ...Object.keys(fields).map(spoilingField),
    ...(request.body ? [spoiling(request, "body")] : []),
  ];
  const frame = [
    spoiling(request, "path"),
    spoiling(request, "path"),
    () => (request.method = random.pick(["GET", "HEAD", "POST", "PUT", "OPTIONS", "PURGE"])),
  ];
  for (let count = 1 + random.below(2); count > 0; count--) {
    random.pick(values.length === 0 || random.oneIn(6) ? frame : values)();
  }
  return onTheWire(request);
}

/** Leaves out only what HTTP itself cannot carry. Text outside Latin-1 goes as UTF-8. */
function onTheWire({ method, path, query, headers, body }) {
  const bytes = (value) =>
    (/[\u0100-\uffff]/.test(value) ? Buffer.from(value).toString("latin1") : value).slice(0, 8000);
  const escaped = (value) => encodeURIComponent(value.toWellFormed());
  const pairs = Object.entries(query).map(
    ([name, value]) => `${name}=${random.oneIn(2) ? escaped(value) : value}`,
  );
  const target = path.replace(/^\/?/, "/") + (pairs.length > 0 ? `?${pairs.join("&")}` : "");
  const lines = Object.entries(headers).map(([name, value]) => [
    name,
    bytes(value).replace(/[^\t\x20-\x7e\x80-\xff]/g, ""),
  ]);
  if (body !== undefined) lines.push(["Content-Length", String(Buffer.byteLength(body))]);
  return {
    method,
    path: bytes(target).replace(/[^\x21-\xff]/g, escaped),
    headers: Object.fromEntries(lines),
    body,
  };
}

/** Resolves to the status and body, or to the status `hang` or `dropped`. */
function send({ body, ...options }) {
  return new Promise((resolve) => {
    const finish = (status, content = "") => {
      clearTimeout(timer);
      resolve({ status, content });
    };
    const hangUp = (status) => {
      finish(status);
      request.destroy();
    };
    const request = http.request(anteroom.url, { ...options, agent, maxHeaderSize: 1 << 20 });
    const timer = setTimeout(hangUp, HANG_MS, "hang");
    request.on("error", (error) => finish("dropped", error.message));
    request.on("upgrade", (_, socket) => {
      socket.destroy();
      finish(101);
    });
    request.on("response", (response) => {
      const { statusCode, headers } = response;
      if (headers["content-type"] === "text/event-stream") return hangUp(statusCode);
      text(response).then(
        (content) => finish(statusCode, content),
        (error) => finish("dropped", error.message),
      );
    });
    request.end(body && Buffer.from(body));
  });
}

const describeRequest = (request) =>
  JSON.stringify(request, (_, value) => (typeof value === "string" ? value.slice(0, 400) : value));

test(`${REQUESTS} mutated requests cause no 500, no hang and no restart`, async (t) => {
  const { webhook } = await startReceiver(t);
  const board = await createBoard(anteroom, "league", { originAccess: { secret: ORIGIN_TOKEN } });
  await board.import("member,score\nann,3\nbob,2\ncy,1");
  const opensAt = inSeconds(HOUR);
  const sale = await createEvent("sale", { webhook });
  const events = [
    sale,
    sale,
    await createEvent("checked", { turnstile: TURNSTILE }),
    await createEvent("drawn", { order: "draw", opensAt, webhook }),
    await createEvent("ranked", {
      order: "ranked",
      board: "league",
      opensAt,
      invites: { secret: INVITE_SECRET, required: true, loginUrl: "/login?next={return}" },
    }),
  ];

  const failures = [];
  const interrupted = [];
  const statuses = {};
  const unanswered = new Set();
  async function check(request) {
    const { status, content } = await send(request);
    statuses[status] = (statuses[status] ?? 0) + 1;
    if (status === 500 || status === "hang") failures.push(`${status} ${describeRequest(request)}`);
    if (status === 503 && content.includes("restarted")) interrupted.push(request);
  }

  let sent = 0;
  async function keepSending() {
    while (sent++ < REQUESTS && failures.length + interrupted.length === 0) {
      // Credentials differ from run to run, and must not change the requests that follow.
      random.reseed(`${SEED}/${sent}`);
      const request = nextRequest(random.pick(events));
      const checked = check(request).then(() => unanswered.delete(checked));
      unanswered.add(checked);
      // A long poll may be held, and is left to wait.
      await (request.path.includes("/status?") ? Promise.race([checked, sleep(20)]) : checked);
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, keepSending));
  // A new message releases the long polls.
  while (unanswered.size > 0) {
    const json = { message: randomUUID() };
    await Promise.all(events.map(({ id }) => anteroom.admin("PATCH", `/events/${id}`, { json })));
    await sleep(500);
  }
  t.diagnostic(`seed ${SEED}: ${JSON.stringify(statuses)}`);

  // A restart interrupts every request in flight, so each is tried alone to find its cause.
  for (const request of interrupted) {
    const before = await restartsOf(anteroom);
    await Promise.race([send(request), sleep(1000)]);
    const restarts = await restartsOf(anteroom);
    if (restarts.length > before.length) failures.push(`restart ${describeRequest(request)}`);
  }
  assert.deepEqual(failures, []);
  assert.deepEqual(await restartsOf(anteroom), []);
  // The mutations must leave enough intact to get past the first checks.
  for (const status of [101, 200, 204, 302, 400, 401, 403, 429]) {
    assert.ok(statuses[status], `no request was answered with ${status}`);
  }
});
