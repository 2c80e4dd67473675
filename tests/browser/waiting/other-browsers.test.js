// The main journey in Firefox and WebKit, over HTTP and HTTPS.

import assert from "node:assert/strict";
import { test } from "node:test";
import { serveOverHttps } from "../../support/browsers/https.js";
import { eventually } from "../../support/index.js";
import { OTHER_BROWSERS, openBrowser } from "../../support/browsers/webdriver.js";
import { wrappedWorker } from "../../support/workers/wrapped.js";
import { EVENT } from "../sale.js";
import { form, servePage, startShop } from "../shop.js";

const NOTE = "Row F, by the aisle";

const untilText = (tab, selector, text) =>
  eventually(async () => assert.equal(await tab.text(selector), text));

for (const name of OTHER_BROWSERS) {
  for (const secure of [false, true]) {
    test(`${name}, ${secure ? "HTTPS" : "HTTP"}: queue, reload, enter and check out`, async (t) => {
      const tab = await openBrowser(t, name);
      const worker = secure ? wrappedWorker("https-worker.js") : undefined;
      const shop = await startShop(t, { ahead: 2, release: true, redirects: true, worker });
      const site = secure ? await serveOverHttps(t, shop.anteroom) : shop.anteroom.url;

      await tab.goto(`${site}/tickets/checkout#seats`);
      await untilText(tab, "#position", "3");
      await tab.reload();
      await untilText(tab, "#position", "3");
      await shop.admitOthers(2);
      await untilText(tab, "#position", "1");

      await shop.admit();
      await tab.type("#note", NOTE);
      assert.equal(await tab.url(), `${site}/tickets/checkout#seats`);
      const cookies = (await tab.cookies()).map((it) => [it.name, it.secure, it.httpOnly]);
      assert.deepEqual(cookies.sort(), [
        [`anteroom_stamp_${EVENT}`, secure, true],
        [`anteroom_ticket_${EVENT}`, secure, true],
        [`anteroom_token_${EVENT}`, secure, true],
      ]);

      await tab.click("#order");
      await untilText(tab, "#done", "Thank you");
      assert.deepEqual(
        shop.orders.map(({ fields }) => fields.get("note")),
        [NOTE],
      );
      const { joined, released } = await shop.anteroom.stats(EVENT);
      assert.deepEqual({ joined, released }, { joined: 3, released: 1 });
    });
  }

  test(`${name}: a form that has to wait is sent with one press`, async (t) => {
    const tab = await openBrowser(t, name);
    const shop = await startShop(t);
    await tab.goto(`${shop.anteroom.url}/tour`);
    await tab.type("#note", NOTE);
    await tab.click("#order");
    await untilText(tab, "#position", "1");

    await shop.admit();
    await tab.click('[data-state="admitted"] #send');
    await untilText(tab, "#done", "Thank you");
    assert.deepEqual(
      shop.orders.map(({ fields }) => fields.get("note")),
      [NOTE],
    );
  });

  test(`${name}: a form that no page can hold is as it was left after the wait`, async (t) => {
    const tab = await openBrowser(t, name);
    const shop = await startShop(t);
    // Firefox forgets what was typed in a page that says `no-store`.
    servePage(
      shop.origin,
      "/tour",
      form("/tickets/order", { attributes: 'enctype="text/plain"' }),
      "private, no-cache",
    );
    await tab.goto(`${shop.anteroom.url}/tour`);
    await tab.type("#note", NOTE);
    await tab.click("#order");
    await untilText(tab, "#position", "1");

    await shop.admit();
    // WebKit's driver may never answer a question to a page that is just going back.
    await eventually(async () => assert.match(await tab.url(), /\/tour$/));
    assert.equal(await tab.value("#note"), NOTE);
  });
}
