// An order is placed once, its buyer sees the confirmation, and a form that waits survives whatever happens meanwhile.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { INVITE_SECRET, inSeconds, makeInvite, sleep } from "../../support/index.js";
import { assertAccessible } from "../axe.js";
import { EVENT, openTab, untilState } from "../sale.js";
import { FIELDS, TYPED, startShop, untilNotice } from "../shop.js";

const FREE = { ratePerMinute: 6000 };
const CONFIRMS = { release: true, redirects: true, confirmation: "/tickets/done" };

async function typeAndSend(page) {
  await page.fill("#note", TYPED);
  await page.click("#order");
}

/** Playwright's own click waits for the load that it starts. The second tap comes once the shop has the order. */
async function tapTwice(page, selector, shop) {
  const { x, y, width, height } = await page.locator(selector).boundingBox();
  const tap = () => page.mouse.click(x + width / 2, y + height / 2);
  const resume = shop.stall();
  await tap();
  await shop.untilOrdered();
  await tap();
  await sleep(500);
  resume();
}

/** A shopper whose form is held by the waiting page. */
async function startHeld(t, settings, state = "queued") {
  const shop = await startShop(t, settings);
  const page = await shop.visit("/tour");
  await typeAndSend(page);
  await untilState(page, state);
  return { shop, page };
}

async function assertSendsItOnce(page, shop) {
  await page.click("#send");
  await page.locator("#done").waitFor();
  assert.deepEqual(
    shop.orders.map(({ fields }) => [...fields]),
    [FIELDS],
  );
}

describe("an order", { concurrency: 2 }, () => {
  test("that is tapped twice is placed once, and its guarded confirmation shows", async (t) => {
    const shop = await startShop(t, { ...FREE, ...CONFIRMS });
    const page = await shop.visit("/tickets/checkout");
    await shop.anteroom.patch(EVENT, { ratePerMinute: 0 });
    await tapTwice(page, "#order", shop);

    await page.locator("#done").waitFor();
    assert.deepEqual([shop.orders.length, (await shop.anteroom.stats(EVENT)).joined], [1, 1]);
  });

  test("in a second tab, after a handover, is told that the visit is over", async (t) => {
    const shop = await startShop(t, { ...FREE, ...CONFIRMS, priority: 1 });
    const first = await shop.visit("/tickets/checkout");
    const second = await openTab(first.context(), "/tickets/checkout");
    await shop.anteroom.createEvent("general", { routes: ["/tickets/*"], ...FREE });
    await shop.anteroom.patch(EVENT, { guardUntil: inSeconds(0) });
    await typeAndSend(first);
    await first.locator("#done").waitFor();

    await typeAndSend(second);
    await untilNotice(second, "over");
    await assertAccessible(second);
    await second.click("#confirmation");
    await second.locator("#done").waitFor();
    assert.equal(shop.orders.length, 1);
  });

  test("at a peak leads to its confirmation, though the event covers that", async (t) => {
    const shop = await startShop(t, { ...FREE, ...CONFIRMS, queueing: "atPeak", routes: ["/*"] });
    const page = await shop.visit("/tickets/checkout");
    await shop.anteroom.patch(EVENT, { state: "paused" });
    await typeAndSend(page);
    await page.locator("#done").waitFor();
    await page.reload();
    await page.locator("#done").waitFor();
  });
});

describe("a held form", { concurrency: 2 }, () => {
  test("is sent once by two taps, even to a shop that releases nobody", async (t) => {
    const { shop, page } = await startHeld(t);
    await shop.admit();
    await page.locator("#send").waitFor();
    await tapTwice(page, "#send", shop);

    await page.locator("#done").waitFor();
    assert.equal(shop.orders.length, 1);
    assert.equal(new URL(shop.orders[0].headers.referer).pathname, "/tour");
  });

  test("is there after the shop has failed and the shopper has gone back", async (t) => {
    const { shop, page } = await startHeld(t);
    await shop.admit();
    shop.failOnce();
    await page.click("#send");
    await untilNotice(page, "down");
    await page.click("#back");

    await untilState(page, "admitted", "sent");
    await assertSendsItOnce(page, shop);
  });

  test("is not offered again on the way back from its order", async (t) => {
    const { shop, page } = await startHeld(t, CONFIRMS);
    await shop.admit();
    await assertSendsItOnce(page, shop);
    await page.goBack();
    await untilNotice(page, "over");
  });

  for (const [what, reason, settings, bringAbout] of [
    ["its turn has passed", "sessionEnded", { sessionSeconds: 4 }, (shop) => shop.admit()],
    ["a reset", "reset", {}, (shop) => shop.anteroom.reset(EVENT)],
  ]) {
    test(`joins again after ${what}`, async (t) => {
      const { shop, page } = await startHeld(t, settings);
      await bringAbout(shop);
      await untilState(page, "expired", reason);
      assert.equal(await page.isVisible("#send"), false);
      await shop.anteroom.patch(EVENT, { sessionSeconds: 300 });
      await page.click("#rejoin");
      await untilState(page, "queued");
      await shop.admit();
      await assertSendsItOnce(page, shop);
    });
  }

  test("that is not in this tab leads back to its page, and never to another site", async (t) => {
    const shop = await startShop(t);
    const routes = `/_anteroom/v1/events/${EVENT}`;
    for (const [url, lands] of [
      [`${routes}/wait?return=/tour&form=held`, "/tour"],
      [`${routes}/enter?return=//stranger.test/&form=held`, "/"],
    ]) {
      const page = await (await shop.newProfile()).newPage();
      await page.goto(url, { waitUntil: "commit" });
      await page.waitForURL(shop.anteroom.url + lands);
    }
  });

  test("waits while a code is typed", async (t) => {
    const { shop, page } = await startHeld(t, { ...FREE, codes: { required: true } }, "code");
    const made = await shop.anteroom.admin("POST", `/events/${EVENT}/codes`, {
      json: { count: 1 },
    });
    await assertAccessible(page);
    await page.fill("#code", "wrong");
    await page.press("#code", "Enter");
    await untilState(page, "code", "invalid_code");
    await page.fill("#code", made.json.codes[0]);
    await page.press("#code", "Enter");
    await assertSendsItOnce(page, shop);
  });

  test("waits while its shopper signs in, in another tab", async (t) => {
    const invites = { secret: INVITE_SECRET, required: true, loginUrl: "/login?next={return}" };
    const { shop, page } = await startHeld(t, { ...FREE, invites }, "refused");
    const [login] = await Promise.all([page.waitForEvent("popup"), page.click("#login")]);
    const value = await makeInvite(EVENT, "ann");
    await login
      .context()
      .addCookies([{ name: `anteroom_invite_${EVENT}`, value, url: shop.anteroom.url }]);
    await assertSendsItOnce(page, shop);
  });

  test("moves on to the next event at a handover", async (t) => {
    const { shop, page } = await startHeld(t, { priority: 1 });
    await shop.anteroom.createEvent("general", { routes: ["/tickets/*"], ratePerMinute: 0 });
    await shop.anteroom.patch(EVENT, { guardUntil: inSeconds(0) });
    await page.locator('[data-event="general"] #handover').waitFor();
    await shop.anteroom.admit("general", { count: 1 });
    await assertSendsItOnce(page, shop);
  });
});
