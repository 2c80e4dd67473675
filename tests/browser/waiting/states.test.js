// What the waiting page says and does when the queue, the network or the browser gets in the way.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { eventually } from "../../support/index.js";
import { assertAccessible } from "../axe.js";
import {
  EVENT,
  HELD,
  STATUS_ROUTE,
  startSale,
  untilOnOrigin,
  untilPolled,
  untilPosition,
  untilState,
} from "../sale.js";

describe("the waiting page's states", { concurrency: 2 }, () => {
  test("a pause is shown and announced, and ends with the place kept", async (t) => {
    const sale = await startSale(t, { ahead: 1, blocked: HELD });
    const page = await sale.visit();
    await untilPolled(page, 2);
    assert.equal(await page.getByRole("status").textContent(), "", "polls are not announced");

    await sale.anteroom.patch(EVENT, { state: "paused", message: "Back soon" });
    await untilState(page, "paused");
    assert.match(await page.getByRole("status").textContent(), /paused/);
    assert.equal(await page.innerText("#message"), "Back soon");
    await assertAccessible(page);

    await sale.anteroom.patch(EVENT, { state: "open", message: null });
    await untilState(page, "queued");
    assert.equal(await page.isVisible("#message"), false);
    assert.equal(await page.innerText("#position"), "2");
  });

  test("an expired place says why, and its button joins again", async (t) => {
    const sale = await startSale(t, { ahead: 2 });
    const page = await sale.visit("/tickets/a#seat");
    await sale.anteroom.reset(EVENT);
    await untilState(page, "expired");
    assert.match(await page.innerText("#detail"), /restarted/);
    await assertAccessible(page);

    await page.getByRole("link", { name: "Join again" }).click();
    await untilState(page, "queued");
    await untilPosition(page, 1);
    assert.match(await page.innerText("#rejoined"), /new place/);
    assert.equal(page.url(), `${sale.anteroom.url}/tickets/a#seat`);
  });

  test("a closed queue says so, to those waiting and to newcomers", async (t) => {
    const sale = await startSale(t);
    const page = await sale.visit();
    await sale.anteroom.patch(EVENT, { state: "closed" });
    await untilState(page, "closed");
    assert.equal(await page.isVisible("#position"), false);
    await assertAccessible(page);

    const newcomer = await sale.visit("/tickets/a", { javaScriptEnabled: false });
    assert.equal(await newcomer.innerText("h1"), await page.innerText("h1"));
  });

  for (const [what, method, json] of [
    ["switched off", "PATCH", { state: "off" }],
    ["deleted", "DELETE", undefined],
  ]) {
    test(`a visitor goes through when the event is ${what}`, async (t) => {
      const sale = await startSale(t);
      const page = await sale.visit();
      await sale.anteroom.admin(method, `/events/${EVENT}`, { json });
      await untilOnOrigin(page);
      assert.equal(page.url(), `${sale.anteroom.url}/tickets/a`);
    });
  }

  test("an outage shows as reconnecting, and the place is still there after it", async (t) => {
    const sale = await startSale(t, { ahead: 1 });
    const page = await sale.visit();
    await sale.anteroom.kill();
    await untilState(page, "reconnecting");
    await sale.anteroom.restart();
    await untilState(page, "queued");
    assert.equal(await page.innerText("#position"), "2");
  });

  test("a tab that wakes or comes online polls without waiting for its timer", async (t) => {
    const sale = await startSale(t, { blocked: HELD });
    const page = await sale.visit();
    const overloaded = (route) => route.fulfill({ status: 503, headers: { "Retry-After": "600" } });

    for (const wake of [
      "document.dispatchEvent(new Event('visibilitychange'))",
      "dispatchEvent(new Event('online'))",
    ]) {
      await page.route(STATUS_ROUTE, overloaded);
      await untilState(page, "reconnecting");
      await assertAccessible(page);
      await page.unroute(STATUS_ROUTE);
      await page.evaluate(wake);
      await untilState(page, "queued");
    }
  });

  test("a cross-site frame says that cookies are blocked, and a new tab works", async (t) => {
    const sale = await startSale(t);
    const guarded = `${sale.anteroom.url}/tickets/a?x=1`;
    sale.origin.on("/host", (_, response) => {
      response.writeHead(200, { "Content-Type": "text/html" });
      response.end(`<iframe src="${guarded}" width="500" height="600"></iframe>`);
    });
    const host = await sale.visit(`${sale.origin.url.replace("127.0.0.1", "localhost")}/host`);
    const frame = host.frameLocator("iframe");
    await untilState(frame, "cookies");
    assert.equal(await frame.locator("h1").innerText(), "Cookies are blocked");

    // A click can miss a cross-site frame that has not been painted yet; a key cannot.
    const [tab] = await Promise.all([
      host.context().waitForEvent("page"),
      frame.getByRole("link", { name: "Open in a new tab" }).press("Enter"),
    ]);
    await untilState(tab, "queued");
    assert.equal(tab.url(), guarded);
    await eventually(async () => (await sale.anteroom.stats(EVENT)).joined === 2);
  });
});
