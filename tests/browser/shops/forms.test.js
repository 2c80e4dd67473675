// Forms that meet the gate without a token: none is lost, and none is sent twice or by a stranger.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { describe, test } from "node:test";
import { decodeJwt } from "jose";
import { eventually } from "../../support/index.js";
import { assertAccessible } from "../axe.js";
import { EVENT, named, openTab, untilOnOrigin, untilPosition, untilState } from "../sale.js";
import { FIELDS, TYPED, form, servePage, startShop, untilNotice } from "../shop.js";

const FREE = { ratePerMinute: 6000 };
const UPLOAD = {
  attributes: 'enctype="multipart/form-data"',
  fields: '<input type="file" name="photo"><input type="file" name="unused">',
};
const photo = (bytes) => ({ name: "me.jpg", mimeType: "image/jpeg", buffer: randomBytes(bytes) });

async function typeAndSend(page, file) {
  await page.fill("#note", TYPED);
  if (file) await page.setInputFiles("[name=photo]", file);
  await page.click("#order");
}

describe("a form", { concurrency: 2 }, () => {
  test("goes through with its upload if the session has lapsed and nobody is waiting", async (t) => {
    const shop = await startShop(t, { ...FREE, sessionSeconds: 2, formOptions: UPLOAD });
    const page = await shop.visit("/tickets/checkout");
    await shop.untilNobodyIsIn();
    const file = photo(12 << 20);
    await typeAndSend(page, file);

    await page.locator("#done").waitFor();
    const [{ fields }, ...more] = shop.orders;
    assert.deepEqual([fields.get("note"), more], [FIELDS[0][1], []]);
    assert.ok(file.buffer.equals(await fields.get("photo").bytes()));
  });

  test("on an open page goes through for someone who has never been to the gate", async (t) => {
    const shop = await startShop(t, FREE);
    const page = await shop.visit("/tour");
    await typeAndSend(page);

    await page.locator("#done").waitFor();
    assert.deepEqual(
      shop.orders.map(({ fields }) => [...fields]),
      [FIELDS],
    );
  });

  test("waits with its shopper, survives a reload, and is sent with one press", async (t) => {
    const shop = await startShop(t, { ahead: 1, page: { template: "An operator's own page" } });
    const page = await shop.visit("/tour");
    await typeAndSend(page);
    await untilPosition(page, 2);
    await page.reload();
    await page.locator("#send").waitFor({ state: "hidden" });
    await assertAccessible(page);

    await shop.admitOthers(1);
    await shop.admit();
    await page.locator("#send").waitFor();
    await assertAccessible(page);
    assert.deepEqual(shop.orders, []);
    await page.click("#send");
    await page.locator("#done").waitFor();
    assert.deepEqual(
      shop.orders.map(({ fields }) => [...fields]),
      [FIELDS],
    );
  });

  test("that waits keeps its text, and asks for its file again", async (t) => {
    const shop = await startShop(t, { formOptions: UPLOAD });
    const [page, file] = [await shop.visit("/tour"), photo(1 << 20)];
    await typeAndSend(page, file);
    await untilState(page, "queued");
    await shop.admit();
    await page.locator("#send").waitFor();
    await page.setViewportSize({ width: 320, height: 568 });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
    await page.getByLabel("Choose me.jpg again").setInputFiles(file);
    await page.click("#send");

    await page.locator("#done").waitFor();
    const [{ fields }] = shop.orders;
    assert.deepEqual([fields.get("note"), fields.get("photo").size], [FIELDS[0][1], 1 << 20]);
  });

  test("that is too large to hold is gone back to", async (t) => {
    const shop = await startShop(t, { formOptions: UPLOAD });
    const page = await shop.visit("/tour");
    await typeAndSend(page, photo(9 << 20));
    await untilState(page, "queued");
    await shop.admit();

    await eventually(async () => assert.equal(await page.inputValue("#note"), TYPED));
    assert.deepEqual(shop.orders, []);
  });

  for (const [without, options] of [
    ["JavaScript", { javaScriptEnabled: false }],
    ["the page's script", {}],
  ]) {
    test(`waits and is sent without ${without}`, async (t) => {
      const shop = await startShop(t);
      const profile = await shop.newProfile(options);
      await profile.route("**/waiting.js*", (route) => route.abort());
      const page = await openTab(profile, "/tour");
      await typeAndSend(page);
      const queue = page.frameLocator("#queue-frame");
      await untilState(queue, "queued");
      await shop.admit();
      await untilState(queue, "admitted");
      assert.deepEqual(shop.orders, []);

      await page.click("#send");
      await page.locator("#done").waitFor();
      assert.deepEqual([...shop.orders[0].fields], FIELDS);
    });
  }

  test("that placed an order is not sent again by a reload", async (t) => {
    const shop = await startShop(t, { ...FREE, release: true });
    const page = await shop.visit("/tickets/checkout");
    await typeAndSend(page);
    await page.locator("#done").waitFor();
    for (let reloads = 0; reloads < 2; reloads++) {
      await page.reload();
      await untilNotice(page, "over");
    }
    await assertAccessible(page);
    assert.equal(shop.orders.length, 1);

    await page.click("#newVisit");
    await typeAndSend(page);
    await page.locator("#done").waitFor();
    const sids = shop.orders.map(({ headers }) => decodeJwt(headers["anteroom-token"]).sid);
    assert.equal(new Set(sids).size, 2);
  });

  test("that placed an order is not sent again by a second tap, which lost the first answer", async (t) => {
    const shop = await startShop(t, { ...FREE, release: true });
    const page = await shop.visit("/tickets/checkout");
    const cookies = await page.context().cookies();
    const Cookie = cookies.map(({ name, value }) => `${name}=${value}`).join("; ");
    const headers = { Cookie, "Content-Type": "application/x-www-form-urlencoded" };
    await shop.anteroom.request("/tickets/order", { method: "POST", headers, body: "note=" });
    await typeAndSend(page);

    await untilNotice(page, "over");
    assert.equal(shop.orders.length, 1);
  });

  // Only a secure site, as loopback counts, is told by the browser where a request comes from.
  for (const host of ["127.0.0.1", "shop.test"]) {
    test(`from another site never reaches ${host} with the shopper's cookies, and costs no place`, async (t) => {
      const shop = await startShop(t);
      const site = named(shop.anteroom, host);
      servePage(shop.origin, "/trap", form(`${site}/tickets/order`));
      const page = await shop.visit(`${site}/tickets/a`);
      await untilPosition(page, 1);
      await page.goto(`${named(shop.origin, "stranger.test")}/trap`);
      await typeAndSend(page);
      await untilNotice(page, "foreign");
      assert.doesNotMatch(await page.content(), /second line/);

      await shop.admit();
      await page.goto(`${site}/tickets/a`);
      await untilOnOrigin(page);
      assert.deepEqual([shop.orders, (await shop.anteroom.stats(EVENT)).joined], [[], 1]);
    });
  }
});
