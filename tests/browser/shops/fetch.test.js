// The client's `fetch`, as a single-page app uses it.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { eventually } from "../../support/index.js";
import { EVENT, named, newClient, openTab, startSale, untilOnOrigin } from "../sale.js";

const statusOf = (client, url = "/tickets/a") =>
  client.evaluate(async (client, url) => (await client.fetch(url)).status, url);

const untilWaiting = ({ anteroom }) =>
  eventually(async () => (await anteroom.stats(EVENT)).waiting === 1);

describe("the client's fetch", { concurrency: 2 }, () => {
  for (const mode of ["cookie", "header"]) {
    test(`queues once for several requests, and sends each body once, in ${mode} mode`, async (t) => {
      const sale = await startSale(t);
      sale.origin.on("/tickets/echo", (request, response) => request.pipe(response));
      const client = await newClient(await sale.newProfile(), { mode });
      const echoes = client.evaluate((client) => {
        const post = (body) => client.fetch("/tickets/echo", { method: "POST", body });
        return Promise.all(["a", "b", "c"].map(async (body) => (await post(body)).text()));
      });
      await untilWaiting(sale);
      await sale.anteroom.admit(EVENT, { count: 1 });
      assert.deepEqual(await echoes, ["a", "b", "c"]);
      assert.equal(sale.origin.seen("/tickets/echo").length, 3);
      assert.equal((await sale.anteroom.stats(EVENT)).joined, 1);
    });
  }

  test("renews halfway through a token's life, though the clock is years out", async (t) => {
    const sale = await startSale(t, { ratePerMinute: 600, sessionSeconds: 600 });
    const profile = await sale.newProfile();
    const client = await newClient(profile, { mode: "header" });
    const wrong = Date.parse("2001-01-01T00:00:00Z");
    await profile.clock.setFixedTime(wrong);
    assert.equal(await statusOf(client), 200);

    const asked = [];
    profile.on("request", (request) => asked.push(request.url().split("/").pop()));
    for (const seconds of [290, 310]) {
      await profile.clock.setFixedTime(wrong + seconds * 1000);
      assert.equal(await statusOf(client), 200);
    }
    assert.deepEqual(asked, ["a", "renew", "a"]);
  });

  test("hands back the origin's own 429, and the gate's once the event has closed", async (t) => {
    const sale = await startSale(t);
    sale.origin.on("/busy", (_, response) => response.writeHead(429).end("Slow down"));
    const client = await newClient(await sale.newProfile());
    assert.equal(await statusOf(client, "/busy"), 429);
    assert.equal((await sale.anteroom.stats(EVENT)).joined, 0);

    const problem = client.evaluate(async (client) => (await client.fetch("/tickets/a")).json());
    await untilWaiting(sale);
    await sale.anteroom.patch(EVENT, { state: "closed" });
    assert.equal((await problem).code, "admission_required");
  });

  for (const [mode, refusal] of [
    ["cookie", 403],
    ["header", 401],
  ]) {
    test(`queues when an origin answers a first visit with ${refusal}, in ${mode} mode`, async (t) => {
      const sale = await startSale(t, { routes: [] });
      sale.origin.on("/buy", ({ method, headers }, response) => {
        const hasToken = headers["anteroom-token"] || /anteroom_token_/.test(headers.cookie);
        response.writeHead(hasToken || method === "OPTIONS" ? 200 : refusal, {
          "Access-Control-Allow-Origin": sale.anteroom.url,
          "Access-Control-Allow-Credentials": "true",
          "Access-Control-Allow-Headers": "Anteroom-Token",
        });
        response.end();
      });
      const client = await newClient(await sale.newProfile(), { mode });
      const buying = statusOf(client, `${sale.origin.url}/buy`);
      await untilWaiting(sale);
      await sale.anteroom.admit(EVENT, { count: 1 });
      assert.equal(await buying, 200);
      assert.equal(sale.origin.seen("/buy").filter(({ method }) => method === "GET").length, 2);
    });
  }

  for (const [what, settings, requests] of [
    ["that a token does not cure", { ratePerMinute: 600 }, 2],
    ["while the event is off, and has no token to give", { state: "off" }, 1],
  ]) {
    test(`hands back an origin's 401 ${what}`, async (t) => {
      const sale = await startSale(t, { routes: [], ...settings });
      sale.origin.on("/buy", (_, response) => response.writeHead(401).end());
      const status = await statusOf(await newClient(await sale.newProfile()), "/buy");
      assert.deepEqual([status, sale.origin.seen("/buy").length], [401, requests]);
    });
  }

  test("can be aborted while it waits", async (t) => {
    const sale = await startSale(t);
    const client = await newClient(await sale.newProfile());
    const outcome = client.evaluate((client) => {
      window.abort = new AbortController();
      return client.fetch("/tickets/a", { signal: window.abort.signal }).catch(({ name }) => name);
    });
    await untilWaiting(sale);
    await client.evaluate(() => window.abort.abort());
    assert.equal(await outcome, "AbortError");
  });

  test("reaches an API on a sibling subdomain with the page's one admission", async (t) => {
    const sale = await startSale(t, { ratePerMinute: 600 });
    const [app, api] = ["www", "api"].map((name) => named(sale.anteroom, `${name}.shop.test`));
    await sale.anteroom.patch(EVENT, { allowedOrigins: [app], cookie: { domain: "shop.test" } });
    sale.origin.on("/tickets/order", (_, response) => {
      response.writeHead(200, {
        "Access-Control-Allow-Origin": app,
        "Access-Control-Allow-Credentials": "true",
        "Access-Control-Allow-Methods": "PUT",
      });
      response.end();
    });
    const page = await openTab(await sale.newProfile(), `${app}/tickets/a`);
    await untilOnOrigin(page);

    const status = await page.evaluate(
      async ([module, event, url]) => {
        const client = new (await import(module)).AnteroomClient({ event });
        return (await client.fetch(url, { method: "PUT" })).status;
      },
      ["/_anteroom/client.js", EVENT, `${api}/tickets/order`],
    );
    assert.equal(status, 200);
    const order = sale.origin.seen("/tickets/order").find(({ method }) => method === "PUT");
    assert.ok(order.headers["anteroom-token"]);
    const { joined, admitted } = await sale.anteroom.stats(EVENT);
    assert.deepEqual({ joined, admitted }, { joined: 1, admitted: 1 });
  });
});
