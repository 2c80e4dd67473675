// The element says why it has stopped, comes back by itself when that is undone, and sends one request for two presses.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import english from "../../../public/locales/en.json" with { type: "json" };
import {
  INVITE_SECRET,
  TURNSTILE,
  eventually,
  makeInvite,
  startSiteverify,
} from "../../support/index.js";
import { assertAccessible } from "../axe.js";
import { untilText } from "../dashboard.js";
import { clickTwice, holdPosts, startEmbedded, watchRequests } from "../embedded.js";
import { EVENT, HELD, untilPosition, untilState } from "../sale.js";

const PRESALE = { codes: { required: true } };

const admin = async ({ anteroom }, method, path, json) =>
  (await anteroom.admin(method, `/events/${EVENT}${path}`, { json })).json;

/** A sale whose browser has a clock that the test can put forward. */
async function startWithClock(t, settings) {
  const sale = await startEmbedded(t, { blocked: HELD, ...settings });
  await sale.profile.clock.install();
  return sale;
}

/** Puts the clock forward until `check` holds, in steps that are too short to time a request out. */
function soonerOrLater({ profile }, check) {
  return eventually(async () => {
    await profile.clock.fastForward(4000);
    return check();
  });
}

const hasState = (page, state) => async () =>
  (await page.getAttribute("anteroom-queue", "state")) === state;

async function enterCode(page, code) {
  await page.getByLabel("Access code").fill(code);
  await page.getByRole("button", { name: "Join the queue" }).click();
}

describe("the element by itself", { concurrency: 2 }, () => {
  test("queues when an event that was off is opened", async (t) => {
    const sale = await startWithClock(t, { state: "off" });
    const page = await sale.open();
    await page.locator("#buy").waitFor();
    await soonerOrLater(sale, () => page.evaluate("counts.standing > 1"));
    assert.deepEqual(
      [await page.evaluate("counts.admitted"), await page.isVisible("#buy")],
      [1, true],
    );

    await sale.anteroom.patch(EVENT, { state: "open" });
    await soonerOrLater(sale, hasState(page, "queued"));
    assert.equal(await page.isVisible("#buy"), false);
    await sale.anteroom.admit(EVENT, { count: 1 });
    await eventually(() => page.evaluate("Boolean(heard.admitted.token)"));
    assert.equal((await sale.anteroom.stats(EVENT)).joined, 1);
  });

  const FROM_SWEPT = {
    profile: { extraHTTPHeaders: { "CF-Connecting-IP": "192.0.2.1" } },
    mode: "cookie",
  };
  const sweep = async (sale) => {
    const { id } = await admin(sale, "POST", "/sweeps", { network: "192.0.2.0/24" });
    return () => admin(sale, "DELETE", `/sweeps/${id}`);
  };
  const block = async ({ anteroom }) => {
    await anteroom.block(EVENT, "m1");
    return () => anteroom.unblock(EVENT, "m1");
  };
  for (const [what, shut] of [
    ["a sweep is lifted", sweep],
    ["a member is unblocked", block],
  ]) {
    test(`joins once ${what}, and until then asks slowly and reports one error`, async (t) => {
      const sale = await startWithClock(t, { ...FROM_SWEPT, invites: { secret: INVITE_SECRET } });
      const undo = await shut(sale);
      const page = await sale.open(`invite="${await makeInvite(EVENT, "m1")}"`);
      await untilState(page, "refused", "blocked");
      await page.evaluate(() => {
        const send = window.fetch;
        window.askedAt = [];
        window.fetch = (...request) => (window.askedAt.push(Date.now()), send(...request));
      });
      await soonerOrLater(sale, () => page.evaluate("askedAt.length > 1"));
      assert.ok(await page.evaluate("askedAt[1] - askedAt[0] >= 20_000"));

      await undo();
      await soonerOrLater(sale, hasState(page, "queued"));
      assert.equal(await page.evaluate("counts.error"), 1);
    });
  }

  test("polls an expired ticket for as long as it is told to check again, and gets its place back", async (t) => {
    const sale = await startEmbedded(t, { blocked: HELD });
    const page = await sale.open();
    await untilPosition(page, 1);
    const joins = watchRequests(page, "POST", "join");
    let told = 0;
    await page.route("**/status", async (route) => {
      const response = await route.fetch();
      const { reference, revision, serverTime } = await response.json();
      const json = {
        status: "EXPIRED",
        reason: "blocked",
        checkAgainMs: 200,
        reference,
        revision,
        serverTime,
      };
      await route.fulfill({ response, json });
      told += 1;
    });
    await untilState(page, "expired", "blocked");
    await eventually(() => told > 2);
    await page.unrouteAll({ behavior: "wait" });
    await untilState(page, "queued");
    assert.equal(joins.length, 0);
  });

  test("leaves its code box when codes are no longer needed, and never repeats a wrong one", async (t) => {
    const sale = await startWithClock(t, PRESALE);
    const page = await sale.open();
    await enterCode(page, "wrong");
    await untilState(page, "code", "invalid_code");
    const joins = watchRequests(page, "POST", "join");
    await soonerOrLater(sale, () => joins.length > 1);
    assert.equal(await page.textContent("#detail"), english["code.invalid_code"]);

    await sale.anteroom.patch(EVENT, { codes: null });
    await soonerOrLater(sale, hasState(page, "queued"));
    assert.ok(joins.every((join) => join.postDataJSON().code === undefined));
  });
});

describe("the element's code box", { concurrency: 2 }, () => {
  async function assertRefused(page, code, reason) {
    await untilText(
      page.locator("#announcer"),
      `${english["code.heading"]}. ${english[`code.${reason}`]}`,
    );
    const box = await page
      .getByLabel("Access code")
      .evaluate((input) => [input.value, input.ariaInvalid, input.matches(":focus")]);
    assert.deepEqual(box, [code, "true", true]);
    assert.equal(await page.evaluate("counts.error"), 0);
  }

  test("announces each refusal of a wrong code, and keeps the text", async (t) => {
    const page = await (await startEmbedded(t, PRESALE)).open();
    await enterCode(page, "wrong");
    await assertRefused(page, "wrong", "invalid_code");
    await assertAccessible(page);

    const release = await holdPosts(page, "join");
    await enterCode(page, "wrong again");
    assert.equal(await page.textContent("#announcer"), "");
    release();
    await assertRefused(page, "wrong again", "invalid_code");
  });

  test("says that a code is used up, though that shows only after the bot check", async (t) => {
    const siteverify = await startSiteverify();
    t.after(() => siteverify.stop());
    const sale = await startEmbedded(t, { ...PRESALE, env: siteverify.env, turnstile: TURNSTILE });
    const [code] = (await admin(sale, "POST", "/codes", { count: 1 })).codes;
    await sale.anteroom.visitor(EVENT).join({ code, turnstile: siteverify.solve() });
    await sale.profile.addInitScript(() => {
      window.turnstile = { render: (_, options) => (window.played = options), remove() {} };
    });
    const page = await sale.open();
    await enterCode(page, code);
    await untilState(page, "challenge");
    await page.evaluate((token) => void window.played.callback(token), siteverify.solve());
    await assertRefused(page, code, "code_used_up");
  });

  test("says that a code is revoked, or that its visit here is over", async (t) => {
    const settings = { ...PRESALE, mode: "cookie", ratePerMinute: 600, sessionSeconds: 2 };
    const sale = await startEmbedded(t, settings);
    const [revoked, own] = (await admin(sale, "POST", "/codes", { count: 2 })).codes;
    await admin(sale, "POST", "/codes/revoke", { code: revoked });
    const page = await sale.open();
    await enterCode(page, revoked);
    await assertRefused(page, revoked, "code_revoked");

    await enterCode(page, own);
    await untilState(page, "expired", "sessionEnded");
    await page.reload();
    await enterCode(page, own);
    await assertRefused(page, own, "code_spent");
  });
});

describe("two presses send one request", { concurrency: 2 }, () => {
  test("of Join again", async (t) => {
    const sale = await startEmbedded(t);
    const page = await sale.open();
    await untilState(page, "queued");
    await sale.anteroom.reset(EVENT);
    await untilState(page, "expired");
    const [joins, release] = [watchRequests(page, "POST", "join"), await holdPosts(page, "join")];
    await page.getByRole("button", { name: "Join again" }).click();
    await eventually(() => joins.length > 0);
    await page.keyboard.press("Enter");
    release();
    await untilState(page, "queued");
    assert.deepEqual([joins.length, (await sale.anteroom.stats(EVENT)).joined], [1, 1]);
  });

  test("of the code's button, whether the answer is slow or quick", async (t) => {
    const sale = await startEmbedded(t, PRESALE);
    const [code] = (await admin(sale, "POST", "/codes", { count: 1 })).codes;
    const page = await sale.open();
    await page.getByLabel("Access code").fill("wrong");
    const joins = watchRequests(page, "POST", "join");
    const button = page.getByRole("button", { name: "Join the queue" });
    await clickTwice(button, () => untilState(page, "code", "invalid_code"));

    const release = await holdPosts(page, "join");
    await enterCode(page, code);
    await eventually(() => joins.length > 1);
    await button.click();
    release();
    await untilState(page, "queued");
    assert.deepEqual(
      joins.map((join) => join.postDataJSON().code),
      ["wrong", code],
    );
  });

  test("of the offer to move, which stays open", async (t) => {
    const page = await (await startEmbedded(t, { mode: "cookie" })).open();
    const moves = watchRequests(page, "POST", "move");
    const [offer, link] = [page.locator("#move summary"), page.locator("#move-link")];
    await clickTwice(offer, () => link.waitFor());
    assert.equal(await link.isVisible(), true);

    await offer.click();
    await link.waitFor({ state: "hidden" });
    await offer.click();
    await page.waitForFunction("new Promise(requestAnimationFrame)");
    await page.evaluate(() => fetch("/about"));
    assert.deepEqual([moves.length, await link.isVisible()], [1, true]);
  });
});
