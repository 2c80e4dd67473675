// shop.js, on pages whose own code knows nothing of Anteroom.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { describe, test } from "node:test";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { NAVIGATION, eventually } from "../../support/index.js";
import { assertAccessible } from "../axe.js";
import { EVENT, openTab, startSale, untilState } from "../sale.js";
import { TYPED, servePage, startShop } from "../shop.js";

/** Each sends `body` to `path`, and shows what came of it in the page's list. */
const SENDERS = {
  fetch: `(method, path, body) => fetch(path, { method, body, headers: { "X-Shop": "1" } }).then(
    async (response) => show(response.status), (error) => show(error.name))`,
  XMLHttpRequest: `(method, path, body) => {
    const request = (window.last = new XMLHttpRequest());
    request.onreadystatechange = () => request.readyState === 4 && request.status && show(request.status);
    request.onerror = request.onabort = ({ type }) => show(type);
    request.open(method, path);
    request.setRequestHeader("X-Shop", "1");
    request.send(body);
  }`,
};

const PAGE = `<head><title>Shop</title><script src="/app.js" defer></script></head>
  <main><h1>Check out</h1><label>Note <textarea id="note"></textarea></label>
  <button id="pay">Pay</button><button id="twice">Pay twice</button><button id="look">Seats</button><ol></ol></main>`;

const app = (sender) => `
  const show = (outcome) => document.querySelector("ol").append(Object.assign(document.createElement("li"), { textContent: outcome }));
  window.send = ${SENDERS[sender]};
  const order = () => send("POST", "/tickets/order", note.value);
  pay.onclick = order;
  twice.onclick = () => [order(), order()];
  look.onclick = () => send("GET", "/tickets/seats");`;

/** A shopper who has typed into a checkout, under a strict policy, and whose session has ended since. */
async function lapsed(t, sender, settings) {
  const sale = await startSale(t, { addScript: true, ratePerMinute: 6000, ...settings });
  const { anteroom, origin } = sale;
  const orders = [];
  const headers = { "Content-Type": "text/html", "Content-Security-Policy": "default-src 'self'" };
  origin.on("/tickets/checkout", (_, response) =>
    response.writeHead(200, headers).end(`<!doctype html><html lang="en">${PAGE}`),
  );
  origin.on("/app.js", (_, response) =>
    response.writeHead(200, { "Content-Type": "text/javascript" }).end(app(sender)),
  );
  origin.on("/tickets/order", async (request, response) => {
    orders.push([request.headers["x-shop"], await text(request)]);
    response.writeHead(201, { "Anteroom-Release": "1" }).end();
  });
  const page = await sale.visit("/tickets/checkout");
  await page.fill("#note", TYPED);
  const untilShown = (...expected) =>
    eventually(async () => assert.deepEqual(await page.locator("li").allTextContents(), expected));
  return {
    ...sale,
    page,
    orders,
    untilShown,
    admit: () => anteroom.admit(EVENT, { count: 1 }),
    /** Ends the session, and with `ratePerMinute: 0` starts a queue. */
    async lapse(changes = {}) {
      await anteroom.patch(EVENT, changes);
      await anteroom.reset(EVENT);
    },
  };
}

async function queueing(t, sender, settings) {
  const shop = await lapsed(t, sender, settings);
  await shop.lapse({ ratePerMinute: 0 });
  return shop;
}

for (const sender of Object.keys(SENDERS)) {
  describe(`with ${sender}`, { concurrency: 2 }, () => {
    test("an order goes through the door if a slot is free", async (t) => {
      const { page, lapse, orders, untilShown } = await lapsed(t, sender);
      await lapse();
      await page.click("#pay");
      await untilShown("201");
      assert.deepEqual(orders, [["1", TYPED]]);
    });

    test("an order waits under a dialog, and a double click places one", async (t) => {
      const { page, admit, orders, untilShown, anteroom } = await queueing(t, sender);
      await page.click("#twice");
      await untilState(page, "queued");
      await page.getByRole("dialog", { name: "Waiting room" }).waitFor();
      await assertAccessible(page);
      await untilShown();

      await admit();
      await untilShown("201", "429");
      assert.deepEqual(orders, [["1", TYPED]]);
      assert.equal(await page.locator("dialog").count(), 0);
      assert.equal(await page.inputValue("#note"), TYPED);
      assert.equal((await anteroom.stats(EVENT)).joined, 1);
    });

    test("a write that the origin redirects into the queue is not sent again", async (t) => {
      const { page, admit, origin, untilShown } = await queueing(t, sender);
      let added = 0;
      origin.on("/cart/add", (_, response) => {
        added += 1;
        response.writeHead(303, { Location: "/tickets/seats" }).end();
      });
      await page.click("h1");
      await page.evaluate(() => void window.send("POST", "/cart/add", "seat=1"));
      await untilState(page, "queued");
      await admit();
      await untilShown("200");
      assert.equal(added, 1);
    });

    test("a held request has the body that it was sent with", async (t) => {
      const { page, admit, orders, untilShown } = await queueing(t, sender);
      await page.click("h1");
      await page.evaluate(() => {
        const fields = new URLSearchParams("seat=A1");
        window.send("POST", "/tickets/order", fields);
        fields.set("seat", "A2");
      });
      await untilState(page, "queued");
      await admit();
      await untilShown("201");
      assert.deepEqual(orders, [["1", "seat=A1"]]);
    });

    test("closing the dialog gives the page its refusal, and keeps the place", async (t) => {
      const { page, admit, orders, untilShown, anteroom } = await queueing(t, sender);
      await page.click("#pay");
      await untilState(page, "queued");
      for (const key of ["Enter", "Escape"]) await page.keyboard.press(key);
      await page.getByText("Nothing has been sent yet").waitFor();
      // A shop's own modal may do this.
      await page.evaluate(() => (document.body.style.pointerEvents = "none"));
      await page.getByRole("button", { name: "Close" }).click();
      await untilShown("429");
      await page.evaluate(() => (document.body.style.pointerEvents = ""));

      await page.click("#look");
      await untilState(page, "queued");
      await admit();
      await untilShown("429", "200");
      assert.deepEqual([orders, (await anteroom.stats(EVENT)).joined], [[], 1]);
    });

    test("a request in the background opens no dialog, and takes no place", async (t) => {
      const { page, untilShown, anteroom } = await queueing(t, sender);
      await page.keyboard.type("more");
      await page.evaluate(() => ["GET", "POST"].forEach((verb) => window.send(verb, "/tickets/x")));
      await untilShown("429", "429");
      assert.equal(await page.locator("dialog").count(), 0);
      assert.equal((await anteroom.stats(EVENT)).joined, 0);
    });

    test("after an order the shopper has to ask for a new place, and nothing is ordered again", async (t) => {
      const { page, orders, untilShown, anteroom } = await lapsed(t, sender);
      await page.click("#pay");
      await untilShown("201");
      await page.evaluate(() => void window.send("POST", "/tickets/x"));
      await untilShown("201", "429");

      await page.click("#pay");
      await untilState(page, "expired");
      assert.equal((await anteroom.stats(EVENT)).joined, 1);
      await page.getByRole("button", { name: "Join again" }).click();
      await untilShown("201", "429", "429");
      await page.click("#look");
      await untilShown("201", "429", "429", "200");
      assert.equal(orders.length, 1);
    });
  });
}

describe("while a request is held", { concurrency: 2 }, () => {
  test("one that the page aborts is not sent", async (t) => {
    const { page, admit, orders, untilShown } = await queueing(t, "XMLHttpRequest");
    await page.click("#pay");
    await untilState(page, "queued");
    await page.evaluate(() => window.last.abort());
    await admit();
    await page.locator("dialog").waitFor({ state: "detached" });
    await page.click("#look");
    await untilShown("abort", "200");
    assert.deepEqual(orders, []);
  });

  test("a fetch that the page aborts is not sent either", async (t) => {
    const { page, admit, orders, untilShown } = await queueing(t, "fetch");
    await page.click("h1");
    const outcome = page.evaluate(() => {
      const { signal } = (window.last = new AbortController());
      return fetch("/tickets/order", { method: "POST", signal }).catch(({ name }) => name);
    });
    await untilState(page, "queued");
    await page.evaluate(() => window.last.abort());
    assert.equal(await outcome, "AbortError");
    await admit();
    await page.locator("dialog").waitFor({ state: "detached" });
    await page.click("#look");
    await untilShown("200");
    assert.deepEqual(orders, []);
  });

  test("the same order in two tabs is placed once", async (t) => {
    const { page, admit, lapse, orders } = await lapsed(t, "fetch");
    const tabs = [page, await openTab(page.context(), "/tickets/checkout")];
    await lapse({ ratePerMinute: 0 });
    for (const tab of tabs) {
      await tab.click("#pay");
      await untilState(tab, "queued");
    }
    await admit();
    const shown = await Promise.all(tabs.map((tab) => tab.textContent("li")));
    assert.deepEqual([shown.toSorted(), orders.length], [["201", "429"], 1]);
  });

  test("someone who has ordered without a place is asked before they take one", async (t) => {
    const { page, anteroom, lapse, untilShown } = await lapsed(t, "fetch", { queueing: "atPeak" });
    await page.click("#pay");
    await untilShown("201");
    await lapse({ ratePerMinute: 0 });
    await page.click("#look");
    await untilState(page, "expired");
    assert.equal((await anteroom.stats(EVENT)).joined, 0);
    await page.getByRole("button", { name: "Join again" }).click();
    await untilState(page, "queued");
  });

  test("turning the event off sends it", async (t) => {
    const { page, anteroom, orders, untilShown } = await queueing(t, "fetch");
    await page.click("#pay");
    await untilState(page, "queued");
    await anteroom.patch(EVENT, { state: "off" });
    await untilShown("201");
    assert.equal(orders.length, 1);
  });

  test("a handover leads on to the next event's queue", async (t) => {
    const { page, anteroom, orders, untilShown } = await queueing(t, "fetch");
    await anteroom.createEvent("next", { routes: ["/tickets/*"], priority: -1, ratePerMinute: 0 });
    await page.click("#pay");
    await untilState(page, "queued");
    await anteroom.patch(EVENT, { guardUntil: new Date().toISOString() });
    await page.locator("[event=next] #waiting[data-state=queued]").waitFor();
    await anteroom.admit("next", { count: 1 });
    await untilShown("201");
    assert.equal(orders.length, 1);
  });

  test("the dialog takes an access code", async (t) => {
    const { page, anteroom, lapse, untilShown } = await lapsed(t, "fetch");
    const made = await anteroom.admin("POST", `/events/${EVENT}/codes`, { json: { count: 1 } });
    await lapse({ codes: { required: true } });
    await page.click("#pay");
    await untilState(page, "code");
    await page.fill("#code", made.json.codes[0]);
    await page.keyboard.press("Enter");
    await untilShown("201");
  });
});

for (const file of ["htmx2/dist/htmx.js", "@hotwired/turbo/dist/turbo.es2017-umd.js"]) {
  test(`with ${file}, a form waits under the dialog and a link leads to the waiting page`, async (t) => {
    const head = '<script src="/_anteroom/shop.js"></script><script src="/library.js"></script>';
    const { origin, visit, admit, orders } = await startShop(t, { head, redirects: true });
    origin.on("/library.js", (_, response) =>
      response
        .writeHead(200, { "Content-Type": "text/javascript" })
        .end(readFileSync(`node_modules/${file}`)),
    );
    const page = await visit("/tour");
    await page.fill("#note", "Row A");
    await page.click("#order");
    await page.locator("dialog #waiting[data-state=queued]").waitFor();
    await admit();
    await page.locator("#done").waitFor();
    assert.deepEqual(
      orders.map(({ fields }) => fields.get("note")),
      ["Row A"],
    );

    const other = await visit("/tour");
    await other.click("#link");
    await other.locator("main#waiting[data-state=queued]").waitFor();
  });
}

test("requests that a page makes at once take one place", async (t) => {
  const { visit, anteroom } = await startSale(t, { ratePerMinute: 6000, maxActive: 1 });
  const page = await visit("/tour");
  const statuses = await page.evaluate(() =>
    Promise.all(
      Array.from({ length: 20 }, async (_, nth) => (await fetch(`/tickets/${nth}`)).status),
    ),
  );
  assert.deepEqual(new Set(statuses), new Set([200]));
  assert.equal((await anteroom.stats(EVENT)).joined, 1);
});

test("it renews the session of a shopper who types, once if it is on the page twice", async (t) => {
  const { origin, newProfile } = await startSale(t, { addScript: true, ratePerMinute: 6000 });
  servePage(origin, "/tickets/a", '<script src="/_anteroom/shop.js"></script>');
  const page = await (await newProfile()).newPage();
  const asked = [];
  page.on(
    "response",
    (response) => response.url().includes("/keepalive") && asked.push(response.status()),
  );
  await page.goto("/tickets/a", { waitUntil: "networkidle" });
  assert.deepEqual(asked, [200]);
});

test("addScript puts the tag ahead of a page's scripts, however the page is written or compressed", async (t) => {
  const settings = { addScript: true, ratePerMinute: 6000, queueing: "atPeak" };
  const { anteroom, origin, visit } = await startSale(t, settings);
  for (const [nth, [before, after]] of [
    ["<!doctype html><html><HEAD lang=en>", "<script></script></head><body>é"],
    ["<!doctype html><!-- <head> --><title>a</title>", "<script>'<head>'</script><body>"],
    ["<body>", "<header>a</header>"],
    ["<h1>a</h1>", ""],
  ].entries()) {
    origin.on(`/tickets/${nth}`, (_, response) =>
      response.writeHead(200, { "Content-Type": "text/html" }).end(before + after),
    );
    const { text } = await anteroom.request(`/tickets/${nth}`, { headers: NAVIGATION });
    assert.deepEqual(text.split(/<script src="\/_anteroom\/shop\.js\?v=[^"]+"><\/script>/), [
      before,
      after,
    ]);
  }

  const html = Buffer.from("<head></head><h1>Café</h1>", "latin1");
  for (const [encoding, body] of [
    ["gzip", gzipSync(html)],
    ["br", brotliCompressSync(html)],
  ]) {
    const headers = {
      "Content-Type": "text/html; charset=iso-8859-1",
      "Content-Length": body.length,
    };
    origin.on(`/tickets/${encoding}`, (_, response) =>
      response.writeHead(200, { ...headers, "Content-Encoding": encoding }).end(body),
    );
    const page = await visit(`/tickets/${encoding}`);
    assert.equal(await page.textContent("h1"), "Café");
    assert.ok(await page.evaluate(() => Symbol.for("anteroom.shop") in window));
  }
});
