// The element, in a page on another site, in a browser that blocks third-party cookies.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { decodeJwt } from "jose";
import {
  INVITE_SECRET,
  TURNSTILE,
  eventually,
  makeInvite,
  startSiteverify,
} from "../../support/index.js";
import { startReceiver } from "../../support/shop/receiver.js";
import { assertAccessible } from "../axe.js";
import { setInvite, startEmbedded } from "../embedded.js";
import { EVENT, named, untilPosition, untilState } from "../sale.js";

/** The page's site may call the guarded `/tickets/a`. */
async function startShop(t, settings) {
  const sale = await startEmbedded(t, settings);
  sale.origin.on("/tickets/a", (_, response) => {
    const cors = {
      "Access-Control-Allow-Origin": sale.site,
      "Access-Control-Allow-Headers": "Anteroom-Token",
    };
    response.writeHead(200, cors).end();
  });
  return sale;
}

/** The status of a guarded request, made through the element's client. */
function buy(page, { anteroom }) {
  return page
    .locator("anteroom-queue")
    .evaluate(
      async ({ client }, url) => (await client.fetch(url)).status,
      `${anteroom.url}/tickets/a`,
    );
}

describe("the element", { concurrency: 2 }, () => {
  test("offers a reminder, and sends the contact with no cookie", async (t) => {
    const receiver = await startReceiver(t);
    const sale = await startEmbedded(t, { webhook: receiver.webhook });
    const page = await sale.open();
    await page.click("#reminder summary");
    await page.fill("#contact", "fan@example.com");
    await page.click("#reminder button");
    await page.locator("#reminder-outcome:not(:empty)").waitFor();

    await page.close();
    await sale.anteroom.admit(EVENT, { count: 1 });
    assert.equal((await receiver.until("visitor.called")).data.contact, "fan@example.com");
  });

  test("queues, keeps its place over a reload and gets in, with no cookie", async (t) => {
    const sale = await startShop(t, { ahead: 1 });
    const page = await sale.open();
    await untilPosition(page, 2);
    assert.equal(await page.isVisible("#buy"), false);
    await assertAccessible(page);
    await page.reload();
    await untilPosition(page, 2);

    await sale.admitOthers(1);
    await sale.anteroom.admit(EVENT, { count: 1 });
    await page.locator("#buy").waitFor();
    const token = await page.locator("anteroom-queue").evaluate(({ token }) => token);
    assert.equal(decodeJwt(token).aud, EVENT);
    assert.equal(await page.evaluate("heard.admitted.token"), token);
    assert.equal(await buy(page, sale), 200);
    assert.equal((await sale.anteroom.stats(EVENT)).joined, 2);

    // The control: this browser withholds even a cookie that asks to cross sites.
    const cookie = { name: "third", value: "party", sameSite: "None", secure: true };
    await sale.profile.addCookies([{ ...cookie, domain: "127.0.0.1", path: "/" }]);
    const probe = `${sale.anteroom.url}/probe`;
    await page.evaluate(
      (url) => void fetch(url, { mode: "no-cors", credentials: "include" }),
      probe,
    );
    await eventually(() => sale.origin.seen("/probe").length === 1);
    await page.goto(probe);
    const cookies = sale.origin.seen("/probe").map(({ headers }) => headers.cookie);
    assert.deepEqual(cookies, [undefined, "third=party"]);
  });

  test("brings the queue back when a request finds the session over", async (t) => {
    const sale = await startShop(t);
    await sale.anteroom.admit(EVENT, { count: 1 });
    const page = await sale.open();
    await page.locator("#buy").waitFor();
    await page.locator("anteroom-queue").evaluate(({ client }) => client.leave());

    const bought = buy(page, sale);
    await untilState(page, "queued");
    assert.equal(await page.isVisible("#buy"), false);
    await sale.anteroom.admit(EVENT, { count: 1 });
    assert.equal(await bought, 200);
  });

  test("speaks the page's language, keeps markup as text, and joins again", async (t) => {
    const markup = `"'><img src=x><b>{position} &amp;</b>`;
    const sale = await startEmbedded(t, {
      lang: "de",
      title: markup,
      message: markup,
      page: { color: "#ffe600", strings: { "label.position": markup } },
    });
    const page = await sale.open();
    await untilState(page, "queued");
    assert.equal(await page.innerText("#heading"), "Sie sind in der Warteschlange");
    assert.equal(await page.getByText(markup, { exact: true }).count(), 3);
    assert.equal(await page.locator("img[src], b").count(), 0);

    await sale.anteroom.reset(EVENT);
    await untilState(page, "expired");
    await assertAccessible(page);
    await page.getByRole("button", { name: "Erneut anstellen" }).click();
    await untilState(page, "queued");
  });

  test("reports a refusal, and tries again with a new invite", async (t) => {
    const sale = await startEmbedded(t, { invites: { secret: INVITE_SECRET, required: true } });
    const page = await sale.open();
    await untilState(page, "refused", "invite_required");
    assert.equal(await page.evaluate("heard.error.code"), "invite_required");

    assert.equal(await page.getByRole("link").count(), 0);

    await setInvite(page, await makeInvite(EVENT, "m1"));
    await untilPosition(page, 1);
  });

  test("shows the bot check where the event has one", async (t) => {
    const siteverify = await startSiteverify();
    t.after(() => siteverify.stop());
    const sale = await startEmbedded(t, { env: siteverify.env, turnstile: TURNSTILE });
    await sale.profile.addInitScript(() => {
      window.turnstile = { render: (_, options) => (window.played = options), remove() {} };
    });
    const page = await sale.open();
    await untilState(page, "challenge");
    await page.evaluate((token) => void window.played.callback(token), siteverify.solve());
    await untilPosition(page, 1);
  });

  test("takes no place on a site that is not allowed", async (t) => {
    const sale = await startEmbedded(t);
    await sale.anteroom.patch(EVENT, { allowedOrigins: [named(sale.origin, "other.test")] });
    const page = await sale.open();
    await untilState(page, "unavailable", "unreachable");
    assert.equal((await sale.anteroom.stats(EVENT)).joined, 0);
  });
});
