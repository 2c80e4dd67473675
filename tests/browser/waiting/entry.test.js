// What stands between a visitor and a place: the bot check, invites and the limit on joins.

import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import {
  HOUR,
  INVITE_SECRET,
  TURNSTILE,
  eventually,
  inSeconds,
  makeInvite,
  startSiteverify,
} from "../../support/index.js";
import { assertAccessible } from "../axe.js";
import { EVENT, openTab, startSale, untilOnOrigin, untilState } from "../sale.js";

const WIDGET_ROUTE = "https://challenges.cloudflare.com/**";

/** Stands in for Turnstile's script. A test plays the widget's part through `window.played`. */
const WIDGET_SCRIPT = `window.turnstile = {
  render: (container, options) => void (window.played = { ...options, resets: 0 }),
  reset: () => void (window.played.resets += 1),
}`;

const siteverify = await startSiteverify();
after(() => siteverify.stop());

/** A sale with a bot check, and a profile whose requests for the widget stay on this machine. */
async function startChecked(t, settings, profileOptions) {
  const sale = await startSale(t, { env: siteverify.env, turnstile: TURNSTILE, ...settings });
  const profile = await sale.newProfile(profileOptions);
  await profile.route(WIDGET_ROUTE, (route) =>
    route.fulfill({ contentType: "text/javascript", body: WIDGET_SCRIPT }),
  );
  return { ...sale, profile };
}

async function callBack(page, name, value) {
  await eventually(() => page.evaluate("'played' in window"));
  await page.evaluate(([name, value]) => void window.played[name](value), [name, value]);
}

describe("the challenge", { concurrency: 2 }, () => {
  test("leads back to the code box with the reason, if the code turns out to be used up", async (t) => {
    const { anteroom, profile } = await startChecked(t, { codes: { required: true } });
    const made = await anteroom.admin("POST", `/events/${EVENT}/codes`, { json: { count: 1 } });
    const [code] = made.json.codes;
    const json = { code, turnstile: siteverify.solve() };
    await anteroom.request(`/_anteroom/v1/events/${EVENT}/join`, { method: "POST", json });
    const page = await openTab(profile);
    await page.fill("#code", code);
    await page.press("#code", "Enter");
    await untilState(page, "challenge");
    await callBack(page, "callback", siteverify.solve());

    await untilState(page, "code", "code_used_up");
    assert.equal(await page.inputValue("#code"), code);
  });

  test("appears when joins start, and leads to the shop", async (t) => {
    const later = inSeconds(HOUR);
    const { anteroom, profile } = await startChecked(t, {
      preQueueAt: later,
      opensAt: later,
      ratePerMinute: 600,
    });
    const page = await openTab(profile, "/tickets/a#seat");
    await untilState(page, "scheduled");
    await anteroom.patch(EVENT, { preQueueAt: null, opensAt: null });
    await untilState(page, "challenge");
    await assertAccessible(page);

    await callBack(page, "expired-callback");
    assert.deepEqual(await page.evaluate("[played.sitekey, played.resets]"), [
      TURNSTILE.siteKey,
      1,
    ]);
    await callBack(page, "callback", siteverify.solve());
    await untilOnOrigin(page);
    assert.equal(page.url(), `${anteroom.url}/tickets/a#seat`);
  });

  for (const [where, callback] of [
    ["in the widget", "error-callback"],
    ["on the server", "callback"],
  ]) {
    test(`can be tried again after it fails ${where}`, async (t) => {
      const page = await openTab((await startChecked(t)).profile);
      await callBack(page, callback, "no good");
      await untilState(page, "challenge", "failed");
      await Promise.all([
        page.waitForEvent("load"),
        page.getByRole("link", { name: "Try again" }).click(),
      ]);
      await callBack(page, "callback", siteverify.solve());
      await untilState(page, "queued");
      assert.equal(await page.innerText("#position"), "1");
    });
  }

  test("starts over by itself after an outage", async (t) => {
    const { profile } = await startChecked(t);
    await profile.clock.install();
    const page = await openTab(profile);
    await callBack(page, "callback", siteverify.solve({ faults: ["a 500", "a 500"] }));
    await untilState(page, "challenge", "outage");
    await profile.clock.fastForward("01:00");
    assert.equal(await page.evaluate("played.resets"), 1);
    await callBack(page, "callback", siteverify.solve());
    await untilState(page, "queued");
    assert.equal(await page.innerText("#position"), "1");
  });

  test("says so if its script is blocked", async (t) => {
    const { profile } = await startChecked(t);
    await profile.route(WIDGET_ROUTE, (route) => route.abort());
    const page = await openTab(profile);
    await untilState(page, "challenge", "unloaded");
    assert.match(await page.innerText("#detail"), /content blocker/);
  });

  test("says that it needs JavaScript", async (t) => {
    const { profile } = await startChecked(t, {}, { javaScriptEnabled: false });
    assert.match(await (await openTab(profile)).innerText("main"), /needs JavaScript/);
  });

  test("does not go round in circles if the ticket's cookie is lost", async (t) => {
    const { anteroom, profile } = await startChecked(t);
    await profile.route("**/join", async (route) => {
      const { text } = await anteroom.visitor(EVENT).tryJoin(route.request().postDataJSON());
      await route.fulfill({ body: text });
    });
    const page = await openTab(profile);
    await callBack(page, "callback", siteverify.solve());
    await untilState(page, "cookies");
    assert.equal((await anteroom.stats(EVENT)).joined, 1);
  });
});

describe("a refusal", { concurrency: 2 }, () => {
  test("of an invite says why, and offers the login where that would help", async (t) => {
    const invites = { secret: INVITE_SECRET, required: true, loginUrl: "/login" };
    const { anteroom, newProfile } = await startSale(t, { invites });
    const profile = await newProfile();
    const visitWith = async (value) => {
      await profile.addCookies([{ name: `anteroom_invite_${EVENT}`, value, url: anteroom.url }]);
      return openTab(profile);
    };
    await anteroom.block(EVENT, "m1");
    const blocked = await visitWith(await makeInvite(EVENT, "m1"));
    assert.match(await blocked.innerText("#detail"), /account or your network can’t join/);
    assert.equal(await blocked.isVisible("#login"), false);

    const page = await visitWith(await makeInvite("another", "m2"));
    assert.equal(await page.innerText("h1"), "Your invite isn’t valid");
    await assertAccessible(page);
    await page.getByRole("link", { name: "Sign in" }).click();
    await page.waitForURL("**/login");
  });

  test("of a busy address tries again by itself", async (t) => {
    const sale = await startSale(t, { joinsPerMinutePerIp: 1 });
    const extraHTTPHeaders = { "CF-Connecting-IP": "192.0.2.1" };
    await sale.anteroom.visitor(EVENT).join(undefined, extraHTTPHeaders);
    const profile = await sale.newProfile({ extraHTTPHeaders });
    await profile.clock.install();
    const page = await openTab(profile);
    await untilState(page, "refused", "too_many_joins");

    await sale.anteroom.patch(EVENT, { joinsPerMinutePerIp: null });
    await eventually(async () => {
      await profile.clock.fastForward("01:00");
      assert.equal(await page.textContent("#position"), "2");
    });
  });
});
