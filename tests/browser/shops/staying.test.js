// A shopper who is active keeps their session, on a site behind the gate and on one that uses the wait page.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { createRemoteJWKSet, jwtVerify } from "jose";
import { API, eventually } from "../../support/index.js";
import { EVENT, named, openTab, startSale, untilState } from "../sale.js";
import { startShop, untilNotice } from "../shop.js";

const BRIEF = { ratePerMinute: 6000, sessionSeconds: 4 };

/** Types for twice as long as a session lasts. */
const typeSlowly = (page) =>
  page.locator("#note").pressSequentially("a".repeat(32), { delay: 250 });

/** A site on `www` that checks the token's cookie by itself, with the Worker on `queue`. */
async function startWaitPageSite(t, settings) {
  const sale = await startSale(t, { routes: [], cookie: { domain: "shop.test" }, ...settings });
  const [site, queue] = [
    named(sale.origin, "www.shop.test"),
    named(sale.anteroom, "queue.shop.test"),
  ];
  await sale.anteroom.patch(EVENT, { allowedOrigins: [site] });
  const keys = createRemoteJWKSet(new URL(`${API}/jwks.json`, sale.anteroom.url));
  sale.origin.on("/tickets", async ({ headers }, response) => {
    const token = headers.cookie?.match(/anteroom_token_sale=([^;]*)/)?.[1];
    const good = await jwtVerify(token, keys, { audience: EVENT }).catch(() => null);
    const Location = `${queue}${API}/events/${EVENT}/wait?return=${encodeURIComponent(`${site}/tickets`)}`;
    if (!good) return response.writeHead(302, { Location }).end();
    response.writeHead(200, { "Content-Type": "text/html", "Cache-Control": "no-store" });
    response.end(`<p id="sid">${good.payload.sid}</p><input id="note">
      <script type="module" src="${queue}/_anteroom/keepalive.js"></script>`);
  });
  return { ...sale, open: () => sale.visit(`${site}/tickets`), site };
}

describe("keepalive.js", { concurrency: 2 }, () => {
  test("keeps a session while its shopper types, and lets it lapse when they stop", async (t) => {
    const shop = await startShop(t, {
      ...BRIEF,
      head: '<script src="/_anteroom/keepalive.js"></script>',
    });
    const page = await shop.visit("/tickets/checkout");
    await typeSlowly(page);
    assert.partialDeepStrictEqual(await shop.anteroom.stats(EVENT), { active: 1, admitted: 1 });
    await shop.untilNobodyIsIn();
  });

  test("keeps only the session of the sale that its page is in", async (t) => {
    const shop = await startShop(t, {
      ...BRIEF,
      head: '<script src="/_anteroom/keepalive.js"></script>',
    });
    await shop.anteroom.createEvent("other", { ...BRIEF, routes: ["/other/*"] });
    const page = await shop.visit("/tickets/checkout");
    await openTab(page.context(), "/other/a");
    await typeSlowly(page);
    const active = async (event) => (await shop.anteroom.stats(event)).active;
    assert.deepEqual([await active(EVENT), await active("other")], [1, 0]);
  });

  for (const state of ["open", "off"]) {
    test(`keeps a session on a site that uses the wait page, while the event is ${state}`, async (t) => {
      const page = await (await startWaitPageSite(t, { ...BRIEF, state })).open();
      const sid = await page.textContent("#sid");
      await typeSlowly(page);
      const response = await page.reload();
      assert.deepEqual(
        [await page.textContent("#sid"), response.request().redirectedFrom()],
        [sid, null],
      );
    });
  }
});

describe("a site that uses the wait page", { concurrency: 2 }, () => {
  test("lets everyone in once the event is off, though it has closed, each with a sid of their own", async (t) => {
    const sale = await startWaitPageSite(t);
    const waiting = await sale.open();
    await untilState(waiting, "queued");
    await sale.anteroom.patch(EVENT, { state: "off", stock: 0 });
    const sids = [await waiting.textContent("#sid"), await (await sale.open()).textContent("#sid")];
    assert.equal(new Set(sids).size, 2);

    const { value } = (await waiting.context().cookies()).find(({ name }) =>
      name.includes("token"),
    );
    const ask = () =>
      sale.anteroom.request(`${API}/events/${EVENT}/session`, {
        headers: { "Anteroom-Token": value },
      });
    assert.equal((await ask()).status, 200);
    await sale.anteroom.patch(EVENT, { state: "open" });
    await eventually(async () => assert.equal((await ask()).status, 401));
  });

  test("is told that cookie.domain is missing, in place of a redirect loop", async (t) => {
    const page = await (await startWaitPageSite(t, { ratePerMinute: 60, cookie: {} })).open();
    await untilNotice(page, "setup");
    assert.match(
      await page.textContent("#cause"),
      /www\.shop\.test never gets the token; set cookie\.domain/,
    );
  });

  test("gets its visitors back when the event is deleted", async (t) => {
    const sale = await startWaitPageSite(t);
    const page = await sale.open();
    await untilState(page, "queued");
    await sale.anteroom.admin("DELETE", `/events/${EVENT}`);
    await untilNotice(page, "gone");
    assert.equal(await page.getAttribute("#continue", "href"), `${sale.site}/tickets`);
  });
});
