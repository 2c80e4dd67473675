// The waiting page in an operator's colours and a visitor's language, and its alert.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { assertAccessible } from "../axe.js";
import { EVENT, named, openTab, startSale, untilOnOrigin, untilState } from "../sale.js";

const DOCS = readFileSync(new URL("../../../docs/reference/page.md", import.meta.url), "utf8");

describe("the waiting page", { concurrency: 2 }, () => {
  test("shows the logo, and stays readable in a pale brand colour", async (t) => {
    const sale = await startSale(t, {
      title: "Sommerfest",
      stock: 12_345,
      page: { logoUrl: "/logo.svg", color: "#ffe600" },
    });
    sale.origin.on("/logo.svg", (_, response) => {
      response.writeHead(200, { "Content-Type": "image/svg+xml" });
      response.end('<svg xmlns="http://www.w3.org/2000/svg" width="90" height="30"/>');
    });
    const page = await sale.visit("/tickets/a", { locale: "de-DE" });
    assert.equal(await page.locator("#logo").evaluate((logo) => logo.naturalWidth), 90);
    const fill = (bar) => getComputedStyle(bar, "::before").backgroundColor;
    assert.equal(await page.locator("#progress").evaluate(fill), "rgb(255, 230, 0)");
    assert.equal(await page.innerText("#stock"), "Noch 12.345 verfügbar");
    await assertAccessible(page);
  });

  test("gives times in the visitor's zone and custom", async (t) => {
    const sale = await startSale(t, { opensAt: "2099-03-01T11:00:00Z" });
    for (const [locale, timezoneId, time] of [
      ["ko-KR", "Asia/Seoul", /3월 1일 (오후|PM) 8:00/],
      ["en-GB", "Europe/London", /1 Mar.* 11:00 GMT/],
    ]) {
      const page = await sale.visit("/tickets/a", { locale, timezoneId });
      assert.match(await page.innerText("#opensAt"), time);
    }
  });

  test("works from the manual's template, which has few of the parts", async (t) => {
    const [, template] = DOCS.match(/```jinja\n(.*?)```/s);
    const sale = await startSale(t, { page: { template } });
    const page = await sale.visit();
    await sale.anteroom.patch(EVENT, { state: "paused" });
    await untilState(page, "paused");
    assert.equal(await page.innerText("#heading"), "The queue is paused");
    await sale.anteroom.patch(EVENT, { state: "open", ratePerMinute: 600 });
    await untilOnOrigin(page);
  });

  test("chimes and notifies only those who asked", async (t) => {
    const sale = await startSale(t, { title: "Tour" });
    const visit = async () => {
      const profile = await sale.newProfile();
      const noted = [];
      await profile.exposeFunction("note", (what) => noted.push(what));
      await profile.addInitScript(`
        window.Notification = class {
          static requestPermission = () => note("asked");
          constructor(heading, { body }) { note(heading + ": " + body); }
        };
        OscillatorNode.prototype.start = new Proxy(OscillatorNode.prototype.start, {
          apply: (...call) => (note("tone"), Reflect.apply(...call)),
        });`);
      return { page: await openTab(profile), noted };
    };
    const [keen, quiet] = [await visit(), await visit()];
    await keen.page.getByLabel("Alert me").check();
    await sale.anteroom.admit(EVENT, { count: 2 });
    await Promise.all([untilOnOrigin(keen.page), untilOnOrigin(quiet.page)]);
    assert.deepEqual([...new Set(keen.noted)], ["asked", "tone", "It’s your turn: Tour"]);
    assert.deepEqual(quiet.noted, []);
  });

  test("sends a visitor back to a site that the Worker does not front", async (t) => {
    const sale = await startSale(t, { routes: [], cookie: { domain: "shop.test" } });
    const shop = named(sale.origin, "www.shop.test");
    await sale.anteroom.patch(EVENT, { allowedOrigins: [shop] });
    const wait = `${named(sale.anteroom, "queue.shop.test")}/_anteroom/v1/events/${EVENT}/wait`;
    const page = await sale.visit(`${wait}?return=${encodeURIComponent(`${shop}/buy?seat=4`)}`);
    await untilState(page, "queued");
    await sale.anteroom.admit(EVENT, { count: 1 });
    await untilOnOrigin(page);
    assert.equal(page.url(), `${shop}/buy?seat=4`);
    assert.match(sale.origin.seen("/buy?seat=4")[0].headers.cookie, /anteroom_token_sale=ey/);
  });
});
