// The element and its client after admission, with an origin that checks tokens by itself.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { createRemoteJWKSet, decodeJwt, jwtVerify } from "jose";
import { API, eventually, sleep } from "../../support/index.js";
import { EVENT, named, newClient, startSale, untilState } from "../sale.js";
import { servePage } from "../shop.js";

async function startEmbedded(t, settings) {
  const sale = await startSale(t, { routes: [], ...settings });
  const site = named(sale.origin, "band.test");
  await sale.anteroom.patch(EVENT, { allowedOrigins: [site] });
  servePage(
    sale.origin,
    "/tour",
    `<style>:root { --card: rgb(1, 2, 3) } #buy { background: var(--card) }</style>
    <script type="module" src="${sale.anteroom.url}/_anteroom/embed.js"></script>
    <anteroom-queue event="${EVENT}"><button id="buy">Buy</button></anteroom-queue>`,
  );
  const keys = createRemoteJWKSet(new URL(`${API}/jwks.json`, sale.anteroom.url));
  sale.origin.on("/buy", async ({ headers }, response) => {
    const good = await jwtVerify(headers["anteroom-token"], keys).catch(() => null);
    response.writeHead(good ? 200 : 401).end();
  });
  const page = await sale.visit(`${site}/tour`);
  const element = page.locator("anteroom-queue");
  const admit = () => sale.anteroom.admit(EVENT, { count: 1 });
  return {
    ...sale,
    page,
    element,
    admit,
    enter: () => admit().then(() => page.locator("#buy").waitFor()),
    token: () => element.evaluate(({ token }) => token),
    buy: () => element.evaluate(async ({ client }) => (await client.fetch("/buy")).status),
  };
}

describe("the element", { concurrency: 2 }, () => {
  test("has a live token for as long as the session lasts, and then says that it is over", async (t) => {
    const { page, enter, token } = await startEmbedded(t, { tokenSeconds: 4, sessionSeconds: 8 });
    await enter();
    const expiries = new Set();
    for (let before = Date.now(), text; (text = await token()); before = Date.now()) {
      const { exp } = decodeJwt(text);
      assert.ok(exp * 1000 > before - 1000);
      expiries.add(exp);
      await sleep(200);
    }
    assert.ok(expiries.size > 1);
    await untilState(page, "expired", "sessionEnded");
    assert.equal(await page.isVisible("#buy"), false);
  });

  for (const [how, end] of [
    ["the session has lapsed", ({ page }) => untilState(page, "expired")],
    ["leave()", ({ element }) => element.evaluate(({ client }) => client.leave())],
  ]) {
    test(`brings the queue back for a request after ${how}`, async (t) => {
      const sale = await startEmbedded(t, { sessionSeconds: 4 });
      await sale.enter();
      await end(sale);
      assert.deepEqual([await sale.token(), await sale.page.isVisible("#buy")], [undefined, false]);

      const buying = sale.buy();
      await untilState(sale.page, "queued");
      await sale.admit();
      assert.equal(await buying, 200);
    });
  }

  test("is not admitted while its token is dead and the queue out of reach, and is again after", async (t) => {
    const { page, enter, buy } = await startEmbedded(t, { tokenSeconds: 2, sessionSeconds: 120 });
    await enter();
    await page.route("**/_anteroom/v1/**", (route) => route.abort());
    await untilState(page, "unavailable", "session");
    await page.unrouteAll();
    await page.locator("#buy").waitFor();
    assert.equal(await buy(), 200);
  });

  test("ends its wait when the event is deleted, and can join again from that error", async (t) => {
    const { page, element, anteroom } = await startEmbedded(t);
    await untilState(page, "queued");
    const rejoined = element.evaluate(
      (queue) =>
        new Promise((resolve) => {
          let errors = 0;
          queue.addEventListener("anteroom-error", ({ detail }) =>
            ++errors < 2 ? queue.join() : resolve(detail.code),
          );
        }),
    );
    await anteroom.admin("DELETE", `/events/${EVENT}`);
    assert.equal(await rejoined, "unknown_event");
    await untilState(page, "refused", "unknown_event");
  });

  test("follows a restock, and leaves the page's own colours alone", async (t) => {
    const { page, anteroom, enter } = await startEmbedded(t, { stock: 0 });
    await untilState(page, "closed");
    await anteroom.patch(EVENT, { stock: 1 });
    await untilState(page, "queued");
    await enter();
    const colour = await page
      .locator("#buy")
      .evaluate((it) => getComputedStyle(it).backgroundColor);
    assert.equal(colour, "rgb(1, 2, 3)");
  });
});

describe("client.fetch", { concurrency: 2 }, () => {
  test("renews again after a renewal has failed", async (t) => {
    const sale = await startSale(t, { ratePerMinute: 60, tokenSeconds: 4, sessionSeconds: 120 });
    const profile = await sale.newProfile();
    const client = await newClient(profile, { mode: "header" });
    const first = await client.evaluate(async (it) => (await it.follow({ join: {} })).token);
    await profile.route("**/renew", (route) => route.abort(), { times: 1 });

    await eventually(async () => {
      await client.evaluate((it) => it.fetch("/about"));
      assert.notEqual((await client.evaluate((it) => it.token)) ?? first, first);
    });
  });

  test("shares the page's own follow, and does not end it", async (t) => {
    const sale = await startSale(t);
    const client = await newClient(await sale.newProfile());
    const both = client.evaluate(async (it) => {
      const following = it.follow({ from: await it.join() });
      return [(await it.fetch("/tickets/a")).status, (await following)?.status];
    });
    await eventually(async () => (await sale.anteroom.stats(EVENT)).waiting === 1);
    await sleep(1000);
    await sale.anteroom.admit(EVENT, { count: 1 });
    assert.deepEqual(await both, [200, "ADMITTED"]);
  });
});
