// The waiting page tells the truth, whatever the sale does and however the visitor came.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import english from "../../../public/locales/en.json" with { type: "json" };
import { HOUR, eventually, inSeconds } from "../../support/index.js";
import { startReceiver } from "../../support/shop/receiver.js";
import {
  EVENT,
  HELD,
  named,
  openTab,
  startSale,
  untilOnOrigin,
  untilPolled,
  untilPosition,
  untilState,
} from "../sale.js";
import { servePage } from "../shop.js";

describe("the waiting page", { concurrency: 2 }, () => {
  test("shows no progress that the queue has not made", async (t) => {
    const settings = {
      ratePerMinute: 6000,
      maxActive: 1,
      sessionSeconds: 20,
      poll: { minMs: 2000, maxMs: 3000 },
    };
    const sale = await startSale(t, { ...settings, ahead: 3, blocked: HELD });
    await eventually(async () => (await sale.anteroom.stats(EVENT)).active === 1);
    const page = await sale.visit("/tickets/a");
    await untilPosition(page, 3);
    await untilPolled(page, 2);
    await page.reload();
    assert.equal(await page.textContent("#position"), "3");
  });

  for (const [what, shut, open] of [
    ["a restock", { stock: 0 }, { stock: 5 }],
    ["a reopening", { state: "closed" }, { state: "open" }],
  ]) {
    test(`follows ${what}, with its place or without one`, async (t) => {
      const sale = await startSale(t);
      const first = await sale.visit("/tickets/a");
      await untilPosition(first, 1);
      await sale.anteroom.patch(EVENT, shut);
      await untilState(first, "closed");
      const late = await sale.visit("/tickets/a");
      await untilState(late, "closed");

      await sale.anteroom.patch(EVENT, open);
      await untilPosition(late, 2);
      await sale.anteroom.admit(EVENT, { count: 1 });
      await untilOnOrigin(first);
      assert.equal((await sale.anteroom.stats(EVENT)).missed, 0);
    });
  }

  test("shows a pause and a sell-out before the draw", async (t) => {
    const sale = await startSale(t, {
      order: "draw",
      opensAt: inSeconds(HOUR),
      onSoldOut: "pause",
    });
    const page = await sale.visit("/tickets/a");
    for (const [reason, change] of [
      ["paused", { state: "paused" }],
      ["soldOut", { state: "open", stock: 0 }],
    ]) {
      await sale.anteroom.patch(EVENT, change);
      await untilState(page, "prequeue", reason);
      assert.equal(await page.textContent("#detail"), english[`prequeue.${reason}`]);
      assert.ok(
        (await (await page.reload()).text()).includes(`>${english[`prequeue.${reason}`]}<`),
      );
    }
  });

  const template = '<script type="module" src="/_anteroom/waiting.js"></script><p>Please wait';
  for (const [fault, answer, page] of [
    ["fails to load", (route) => route.abort()],
    ["hangs", () => {}],
    [
      "is too new for the browser",
      (route) => route.fulfill({ contentType: "text/javascript", body: "#" }),
    ],
    ["fails to load in an operator's template", (route) => route.abort(), { template }],
  ]) {
    test(`advances if its script ${fault}`, async (t) => {
      const sale = await startSale(t, { page });
      const profile = await sale.newProfile();
      await profile.route("**/waiting.js*", answer);
      const tab = await profile.newPage();
      await tab.goto("/tickets/a#seat", { waitUntil: "commit" });
      await sale.anteroom.admit(EVENT, { count: 1 });
      await untilOnOrigin(tab);
      assert.match(tab.url(), /#seat$/);
    });
  }

  test("keeps the alert and a corrected reminder across a reload, on a small phone", async (t) => {
    const receiver = await startReceiver(t);
    const settings = { ratePerMinute: 60, drawAt: inSeconds(-1), opensAt: inSeconds(300) };
    const sale = await startSale(t, { ...settings, webhook: receiver.webhook });
    const page = await sale.visit("/tickets/a", { viewport: { width: 320, height: 568 } });
    await page.check("#alert");
    await page.click("#reminder summary");
    for (const [index, contact] of ["fan@exmaple.com", "fan@example.com"].entries()) {
      await page.fill("#contact", contact);
      await page.press("#contact", "Enter");
      assert.equal((await receiver.until("visitor.turn_soon", index + 1)).data.contact, contact);
    }
    const { y, height } = await page.locator("#reminder-outcome").boundingBox();
    assert.ok(height > 0 && y + height <= 568, `it ends at ${y + height}`);

    await page.reload();
    await page.getByText(english["reminder.saved"]).waitFor();
    assert.deepEqual(
      [await page.inputValue("#contact"), await page.isChecked("#alert")],
      ["fan@example.com", true],
    );
    assert.equal(receiver.of("visitor.turn_soon").length, 2);
  });
});

describe("a link from another site", { concurrency: 2 }, () => {
  async function followLink(sale, profile, url) {
    servePage(sale.origin, "/news", `<a href="${url}" referrerpolicy="unsafe-url">Tickets</a>`);
    const page = await openTab(profile, `${named(sale.origin, "news.test")}/news?issue=7`);
    await page.click("a");
    return page;
  }

  for (const host of ["127.0.0.1", "shop.test"]) {
    test(`to ${host} finds the place that strict cookies hold`, async (t) => {
      const sale = await startSale(t, { cookie: { sameSite: "strict" } });
      const [profile, url] = [
        await sale.newProfile(),
        `${named(sale.anteroom, host)}/tickets/a#seat`,
      ];
      await untilPosition(await openTab(profile, url), 1);
      await sale.anteroom.queue(EVENT, 3);
      const page = await followLink(sale, profile, url);
      await untilPosition(page, 1);
      assert.equal(page.url(), url);
    });
  }

  test("goes straight in with strict cookies if nobody is waiting", async (t) => {
    const sale = await startSale(t, { ratePerMinute: 60, cookie: { sameSite: "strict" } });
    await untilOnOrigin(
      await followLink(sale, await sale.newProfile(), `${sale.anteroom.url}/tickets/a`),
    );
    assert.match(sale.origin.seen("/tickets/a")[0].headers.referer, /news\.test/);
  });

  test("is still the referrer after a wait, and only for that page", async (t) => {
    const sale = await startSale(t);
    const page = await followLink(sale, await sale.newProfile(), `${sale.anteroom.url}/tickets/a`);
    await untilState(page, "queued");
    await page.reload();
    await sale.anteroom.admit(EVENT, { count: 1 });
    await untilOnOrigin(page);
    await page.goto("/tickets/b");

    const referrer = (path) => sale.origin.seen(path)[0].headers.referer;
    assert.equal(referrer("/tickets/a"), `${named(sale.origin, "news.test")}/news?issue=7`);
    assert.equal(referrer("/tickets/b"), undefined);
  });
});
