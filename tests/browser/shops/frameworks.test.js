// Shops whose pages are fetched by a library or a service worker, and not by the browser itself.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { eventually } from "../../support/index.js";
import { EVENT, untilOnOrigin, untilState } from "../sale.js";
import { FIELDS, TYPED, servePage, startShop, untilNotice } from "../shop.js";

const LIBRARIES = {
  "htmx 2": { file: "htmx2/dist/htmx.js", mark: "hx-request" },
  "htmx 4": { file: "htmx.org/dist/htmx.js", mark: "hx-request" },
  Turbo: { file: "@hotwired/turbo/dist/turbo.es2017-umd.js", mark: "x-turbo-request-id" },
};

// A Rails layout tracks its scripts, and Turbo then treats any page without them differently.
const HEAD = '<script src="/library.js" data-turbo-track="reload"></script>';

function serveScript(origin, path, text) {
  origin.on(path, (_, response) =>
    response.writeHead(200, { "Content-Type": "text/javascript" }).end(text),
  );
}

for (const [name, { file, mark }] of Object.entries(LIBRARIES)) {
  /** The open page of a shop that uses the library, and a count of the requests that it has made. */
  async function openShop(t, settings) {
    const shop = await startShop(t, { head: HEAD, redirects: true, ...settings });
    serveScript(shop.origin, "/library.js", readFileSync(`node_modules/${file}`));
    const page = await shop.visit("/tour");
    const marked = page.waitForRequest((request) => mark in request.headers());
    return { ...shop, page, marked };
  }

  describe(`with ${name}`, { concurrency: 2 }, () => {
    test("a link leads to the queue, and on to its page", async (t) => {
      const { page, marked, admit, anteroom } = await openShop(t);
      await page.click("#link");
      await Promise.all([marked, untilState(page, "queued")]);
      await admit();
      await untilOnOrigin(page);
      assert.equal(new URL(page.url()).pathname, "/tickets/a");
      assert.equal((await anteroom.stats(EVENT)).joined, 1);
    });

    test("a form goes through if a slot is free, and not again after the order", async (t) => {
      const { page, marked, orders } = await openShop(t, { ratePerMinute: 6000, release: true });
      await page.fill("#note", TYPED);
      await page.click("#order");
      await Promise.all([marked, page.locator("#done").waitFor()]);
      assert.match(orders[0].fields.get("note"), /김\r?\nsecond line/);

      await page.goto("/tour");
      await page.click("#order");
      await untilNotice(page, "over");
      assert.equal(orders.length, 1);
    });

    test("a form leads to the queue, and back to what was typed", async (t) => {
      const { page, marked, admit, orders } = await openShop(t);
      await page.fill("#note", TYPED);
      await page.click("#order");
      await Promise.all([marked, untilState(page, "queued")]);
      await admit();
      await eventually(async () => assert.equal(await page.inputValue("#note"), TYPED));
      assert.deepEqual(orders, []);

      await page.click("#order");
      await page.locator("#done").waitFor();
      assert.deepEqual(orders[0].fields.getAll("seat"), ["1", "2"]);
    });
  });
}

test("a link in a Turbo frame leads to the queue", async (t) => {
  const shop = await startShop(t);
  serveScript(shop.origin, "/library.js", readFileSync(`node_modules/${LIBRARIES.Turbo.file}`));
  servePage(
    shop.origin,
    "/framed",
    `${HEAD}<turbo-frame id="seats"><a href="/tickets/a">Seats</a></turbo-frame>`,
  );
  const page = await shop.visit("/framed");
  await page.click("a");
  await untilState(page, "queued");
  await shop.admit();
  await page.getByText("Seats").waitFor();
});

describe("with a service worker", { concurrency: 2 }, () => {
  async function openShop(t, call) {
    const shop = await startShop(t);
    serveScript(
      shop.origin,
      "/worker.js",
      `const { signal } = new AbortController();
      onactivate = (event) => event.waitUntil(clients.claim());
      onfetch = (event) => event.respondWith(${call});`,
    );
    const page = await shop.visit("/tour");
    await page.evaluate(async () => {
      navigator.serviceWorker.register("/worker.js");
      await new Promise((resolve) => (navigator.serviceWorker.oncontrollerchange = resolve));
    });
    return { ...shop, page };
  }

  test("that passes requests on with a signal, a link leads to the queue, also on a reload", async (t) => {
    const { page, admit } = await openShop(t, "fetch(event.request, { signal })");
    await page.click("#link");
    await untilState(page, "queued");
    assert.ok((await page.reload()).fromServiceWorker());
    await untilState(page, "queued");
    await admit();
    await untilOnOrigin(page);
  });

  test("that passes requests on with a signal, a form waits and is sent", async (t) => {
    const { page, admit, orders } = await openShop(t, "fetch(event.request, { signal })");
    await page.fill("#note", TYPED);
    await page.click("#order");
    await untilState(page, "queued");
    await admit();
    await untilState(page, "admitted");
    await page.click("#send");
    await page.locator("#done").waitFor();
    assert.deepEqual([...orders[0].fields], FIELDS);
  });

  test("that fetches by URL alone, a link still leads to the queue", async (t) => {
    const { page } = await openShop(t, "fetch(event.request.url)");
    await page.click("#link");
    await untilState(page, "queued");
  });
});
