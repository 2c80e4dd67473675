// Anteroom inside a team's own Worker, whose `forward` stands in for the origin.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { decodeJwt } from "jose";
import { WebSocket } from "ws";
import { STILL, assertFromOrigin, assertProblem, assertWaitingPage } from "../../support/index.js";
import { eventually, hold, startAnteroom, startOrigin } from "../../support/index.js";
import { untilAdmitted } from "../../support/sale.js";
import { wrappedWorker } from "../../support/workers/wrapped.js";

/** One shopper who is in, and one visitor who waits. */
async function startSale(t, env) {
  const anteroom = await startAnteroom({ worker: wrappedWorker("own-worker.js"), env });
  t.after(anteroom.stop);
  await anteroom.createEvent("sale", { ...STILL, routes: ["/tickets/*"] });
  const [shopper, waiter] = await anteroom.queue("sale", 2);
  await anteroom.admit("sale", { count: 1 });
  await untilAdmitted(shopper);
  const logged = async (message) =>
    (await anteroom.request("/_lines")).json.filter((line) => line.message === message);
  return { anteroom, shopper, waiter, logged };
}

test("forward gets what the origin would, with the runtime's env and ctx, and only after the gate", async (t) => {
  const { anteroom, shopper, waiter } = await startSale(t);
  assertWaitingPage(await waiter.navigate("/tickets/echo"));

  const { json, headers } = await shopper.request("/tickets/echo?a=1", {
    method: "POST",
    body: "two seats",
  });
  const url = `${anteroom.url}/tickets/echo?a=1`;
  assert.partialDeepStrictEqual(json, { method: "POST", url, body: "two seats", isReal: true });
  assert.equal(decodeJwt(json.headers["anteroom-token"]).sid, decodeJwt(shopper.token).sid);
  assert.match(headers["cache-control"], /private/);

  const unguarded = await anteroom.request("/echo", { headers: { "Anteroom-Token": "mine" } });
  assert.equal(unguarded.json.isReal, true);
  assert.equal(unguarded.json.headers["anteroom-token"], undefined);
});

test("with ORIGIN, forward gets that address in the request's URL", async (t) => {
  const { anteroom, shopper } = await startSale(t, { ORIGIN: "https://origin.test" });
  const { json } = await shopper.request("/tickets/echo");
  assert.equal(json.url, "https://origin.test/tickets/echo");
  assert.equal(json.headers["x-forwarded-host"], new URL(anteroom.url).host);
});

test("forward may answer at once, with a response that cannot be changed, or with a socket", async (t) => {
  const origin = await startOrigin();
  t.after(origin.stop);
  const { anteroom, shopper } = await startSale(t, { SHOP: origin.url });
  for (const folder of ["/tickets", "/open"]) {
    assert.equal((await shopper.request(`${folder}/sync`)).text, "at once");
    const redirect = await shopper.request(`${folder}/immutable`);
    assert.equal(redirect.headers.location, `${anteroom.url}/thanks`);
    assertFromOrigin(await shopper.request(`${folder}/fetched`));

    const socket = new WebSocket(`${anteroom.url}${folder}/socket`, {
      headers: { "Anteroom-Token": shopper.token },
    });
    await once(socket, "open");
    socket.send("hello");
    assert.equal(String(await once(socket, "message").then(([data]) => data)), "heard hello");
    socket.terminate();
  }
});

test("forward's answer can release the session", async (t) => {
  const { anteroom, shopper } = await startSale(t);
  assert.equal((await anteroom.stats("sale")).active, 1);
  const { text, headers } = await shopper.request("/tickets/pay", { method: "POST" });
  assert.equal(text, "paid");
  assert.equal(headers["anteroom-release"], undefined);
  await eventually(async () => (await anteroom.stats("sale")).active === 0);
});

const FAILURES = {
  throws: "forward threw TypeError",
  rejects: "forward threw a value of type string",
  overflows: "forward threw RangeError",
  nothing: "forward returned undefined, and not a Response",
  text: "forward returned a value of type string, and not a Response",
  error: "forward returned Response.error()",
  read: "forward returned a Response whose body has been read",
};

test("a forward that fails gives the usual 502, and a log line that quotes no request", async (t) => {
  const { shopper, logged } = await startSale(t);
  for (const name of Object.keys(FAILURES)) {
    for (const folder of ["/tickets", "/open"]) {
      const path = `${folder}/${name}?for=maria`;
      assertProblem(await shopper.request(path), 502, "origin_unreachable");
      const page = await shopper.navigate(path);
      assert.equal(page.status, 502);
      assert.match(page.text, /data-notice=/);
    }
  }
  const lines = await logged("failed");
  assert.deepEqual([...new Set(lines.map(({ detail }) => detail))], Object.values(FAILURES));
  assert.match(lines[0].stack[0], /own-worker\.js:\d+/);
  assert.doesNotMatch(JSON.stringify(lines), /maria/);
  assert.deepEqual(await logged("restarted"), []);
});

test("a stray fault in the team's code does not restart Anteroom", async (t) => {
  const { anteroom, waiter, logged } = await startSale(t);
  const stream = await hold(t, "stream", waiter);
  await stream.until();
  for (const kind of ["microtask", "overflow", "trap", "timer", "reported"]) {
    await anteroom.request(`/stray?kind=${kind}`);
    await anteroom.patch("sale", { message: kind });
    assert.deepEqual(await logged("restarted"), [], kind);
    await stream.until({ message: kind });
  }
});

test("a restart of Anteroom leaves the team's own streams open", async (t) => {
  const { anteroom, logged } = await startSale(t);
  const response = await fetch(`${anteroom.url}/stream`);
  assertProblem(await anteroom.request("/_restart"), 503, "unavailable");
  assert.notDeepEqual(await logged("restarted"), []);
  await eventually(async () => (await anteroom.request("/end-stream")).status === 200);
  assert.equal(await response.text(), "first last");
});
