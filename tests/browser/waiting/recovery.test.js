// Pages without a place in the queue: each gives its true reason, and moves on by itself when that is gone.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { INVITE_SECRET, eventually, inSeconds, makeInvite } from "../../support/index.js";
import { assertAccessible } from "../axe.js";
import { EVENT, openTab, startSale, untilOnOrigin, untilPosition, untilState } from "../sale.js";

const PRESALE = { codes: { required: true } };
const FROM_NETWORK = { extraHTTPHeaders: { "CF-Connecting-IP": "192.0.2.1" } };

const operate = async ({ anteroom }, method, path, json) =>
  (await anteroom.admin(method, `/events/${EVENT}${path}`, { json })).json;

const generate = async (sale) => (await operate(sale, "POST", "/codes", { count: 1 })).codes[0];

async function enterCode(page, code) {
  await page.fill("#code", code);
  await page.press("#code", "Enter");
}

describe("a page", { concurrency: 2 }, () => {
  test("that a sweep has ended comes back when that is lifted, also after a reload", async (t) => {
    const sale = await startSale(t);
    const pages = [];
    for (const position of [1, 2]) {
      pages.push(await sale.visit("/tickets/a", FROM_NETWORK));
      await untilPosition(pages.at(-1), position);
    }
    const { id } = await operate(sale, "POST", "/sweeps", { network: "192.0.2.0/24" });
    for (const page of pages) await untilState(page, "expired", "blocked");
    const reference = await pages[1].innerText("#reference");
    await pages[1].reload();
    await untilState(pages[1], "refused", "blocked");
    assert.equal(await pages[1].innerText("#reference"), reference);

    await operate(sale, "DELETE", `/sweeps/${id}`);
    for (const page of pages) await untilState(page, "queued");
    await sale.anteroom.admit(EVENT, { count: 2 });
    for (const page of pages) await untilOnOrigin(page);
    assert.equal((await sale.anteroom.stats(EVENT)).joined, 2);
  });

  test("lets a member with a pass in on a second device, on a swept network", async (t) => {
    const sale = await startSale(t, { invites: { secret: INVITE_SECRET } });
    const cookie = {
      name: `anteroom_invite_${EVENT}`,
      value: await makeInvite(EVENT, "ann"),
      url: sale.anteroom.url,
    };
    const [laptop, phone] = [
      await sale.newProfile(FROM_NETWORK),
      await sale.newProfile(FROM_NETWORK),
    ];
    for (const device of [laptop, phone]) await device.addCookies([cookie]);
    await operate(sale, "POST", "/sweeps", { network: "192.0.2.0/24" });
    const withPass = await openTab(laptop, (await operate(sale, "POST", "/passes", {})).url);
    await withPass.click("#use");
    await untilPosition(withPass, 1);
    await withPass.close();

    const page = await openTab(phone);
    await untilPosition(page, 1);
    await sale.anteroom.admit(EVENT, { count: 1 });
    await untilOnOrigin(page);
  });

  test("keeps its place when a dead move link is opened beside it", async (t) => {
    const sale = await startSale(t);
    const elsewhere = await sale.visit("/tickets/a", FROM_NETWORK);
    const link = await elsewhere.request.post(`/_anteroom/v1/events/${EVENT}/move`, { data: {} });
    await operate(sale, "POST", "/sweeps", { network: "192.0.2.0/24" });
    const page = await sale.visit();
    const reference = await page.innerText("#reference");
    const tab = await openTab(page.context(), (await link.json()).url);
    await tab.click("#use");
    await tab.locator('[data-notice="expired"]').waitFor();

    await page.reload();
    await untilState(page, "queued");
    assert.equal(await page.innerText("#reference"), reference);
  });

  test("announces why a code will not do, and keeps it in the box", async (t) => {
    const sale = await startSale(t, PRESALE);
    const revoked = await generate(sale);
    await operate(sale, "POST", "/codes/revoke", { code: revoked });
    const page = await sale.visit();
    for (const [code, reason, words] of [
      ["wrong", "invalid_code", /isn’t valid/],
      [revoked, "code_revoked", /withdrawn/],
    ]) {
      await enterCode(page, code);
      await untilState(page, "code", reason);
      await eventually(async () => words.test(await page.textContent("#announcer")));
      await page.locator('#code:focus[aria-invalid="true"]').waitFor();
      assert.equal(await page.inputValue("#code"), code);
      await assertAccessible(page);
    }
  });

  test("says that a code is spent once its visit has lapsed, until support gives the use back", async (t) => {
    const sale = await startSale(t, { ...PRESALE, ratePerMinute: 600, sessionSeconds: 2 });
    const [code, page] = [await generate(sale), await sale.visit()];
    await enterCode(page, code);
    await untilOnOrigin(page);
    await eventually(async () => (await sale.anteroom.stats(EVENT)).active === 0);
    await page.reload();
    await enterCode(page, code);
    await untilState(page, "code", "code_spent");

    await operate(sale, "POST", "/codes/refund", { code });
    await page.press("#code", "Enter");
    await untilOnOrigin(page);
  });

  for (const javaScriptEnabled of [true, false]) {
    test(`moves on from a code box at a handover, ${javaScriptEnabled ? "with" : "without"} scripts`, async (t) => {
      const sale = await startSale(t, { ...PRESALE, priority: 1 });
      const opensAt = inSeconds(3600);
      const general = { routes: ["/tickets/*"], ratePerMinute: 0, order: "draw", opensAt };
      await sale.anteroom.createEvent("general", general);
      const profile = await sale.newProfile({ javaScriptEnabled });
      await sale.anteroom.patch(EVENT, { guardUntil: inSeconds(8) });
      const page = await openTab(profile);
      await untilState(page, "code");

      await untilState(page, "prequeue");
      assert.match(await page.innerText("#handover"), /earlier sale has ended/);
    });
  }

  test("leaves its code box when codes are no longer asked for", async (t) => {
    const sale = await startSale(t, PRESALE);
    const page = await sale.visit();
    await untilState(page, "code");
    await sale.anteroom.patch(EVENT, { codes: null });
    await untilState(page, "queued");
  });
});
