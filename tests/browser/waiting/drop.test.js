// A scheduled drop as a visitor sees it, from the countdown to the shop or to "sold out".

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { decodeJwt } from "jose";
import { createBoard } from "../../support/boards.js";
import { HOUR, INVITE_SECRET, aSecondPast, eventually, inSeconds } from "../../support/index.js";
import { assertAccessible } from "../axe.js";
import {
  EVENT,
  HELD,
  STATUS_ROUTE,
  openTab,
  startSale,
  untilOnOrigin,
  untilPolled,
  untilState,
} from "../sale.js";

const PHONE = { viewport: { width: 320, height: 568 } };

describe("a drop", { concurrency: 3 }, () => {
  test("takes a visitor from the countdown, through the draw, to the shop", async (t) => {
    const later = inSeconds(HOUR);
    const sale = await startSale(t, {
      order: "draw",
      preQueueAt: later,
      opensAt: later,
      ratePerMinute: 600,
    });
    const page = await sale.visit("/tickets/a#seat", PHONE);
    await untilState(page, "scheduled");
    assert.match(await page.innerText("#draw"), /drawn at random/);

    await sale.anteroom.patch(EVENT, { preQueueAt: inSeconds(0) });
    await untilState(page, "prequeue");
    assert.match(await page.innerText("#draw"), /entry 1 in a random draw/);
    assert.equal(await page.isVisible("#position"), false);
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 320);
    await assertAccessible(page);

    await sale.anteroom.patch(EVENT, { drawAt: inSeconds(0) });
    await untilState(page, "queued");
    assert.match(await page.innerText("#draw"), /Your entry, 1, drew place 1/);
    assert.equal(await page.isVisible("#countdown"), true);

    const opensAt = inSeconds(2);
    await sale.anteroom.patch(EVENT, { opensAt });
    await untilOnOrigin(page);
    assert.ok(Date.now() >= Date.parse(opensAt));
    assert.equal(page.url(), `${sale.anteroom.url}/tickets/a#seat`);
  });

  test("counts down without JavaScript, and joins when it may", async (t) => {
    const opensAt = inSeconds(HOUR / 2);
    const sale = await startSale(t, { order: "draw", preQueueAt: opensAt, opensAt });
    const page = await sale.visit("/tickets/a", { javaScriptEnabled: false });
    await eventually(async () => (await page.innerText("#opens-in")) === "About 30 min");
    await sale.anteroom.patch(EVENT, { preQueueAt: null });
    await eventually(async () => assert.match(await page.innerText("#draw"), /entry 1 /));
  });

  for (const [how, skew] of [
    ["fast", 600],
    ["slow", -600],
  ]) {
    test(`counts down and renews rightly on a clock ten minutes ${how}`, async (t) => {
      const opensAt = inSeconds(HOUR / 2);
      const sale = await startSale(t, { opensAt, ratePerMinute: 600, tokenSeconds: 2 });
      const profile = await sale.newProfile();
      await profile.clock.setFixedTime(inSeconds(skew));
      const page = await openTab(profile);
      await eventually(async () => {
        const [minutes, seconds] = (await page.innerText("#countdown")).split(":").map(Number);
        assert.ok(Math.abs(minutes * 60 + seconds - (Date.parse(opensAt) - Date.now()) / 1000) < 2);
      });

      await sale.anteroom.patch(EVENT, { opensAt: inSeconds(0) });
      await untilOnOrigin(page);
      await aSecondPast(inSeconds(2));
      assert.equal((await page.reload()).status(), 200);
      const [first, second] = sale.origin
        .seen("/tickets/a")
        .map(({ headers }) => decodeJwt(headers["anteroom-token"]));
      assert.ok(second.sid === first.sid && second.exp > first.exp);
    });
  }

  test("gives the opening in the visitor's time zone", async (t) => {
    const sale = await startSale(t, { opensAt: "2099-03-01T21:00:00+01:00" });
    const page = await sale.visit("/tickets/a", { timezoneId: "Asia/Tokyo" });
    await eventually(async () =>
      assert.match(await page.innerText("#opensAt"), /Mar 2\b.* 5:00\sAM GMT\+9/),
    );
    assert.match(await page.innerText("#countdown"), /^[\d,]+d \d\d:\d\d:\d\d$/);
  });

  test("tells someone who missed the draw why they are last", async (t) => {
    const sale = await startSale(t, {
      ahead: 3,
      blocked: HELD,
      order: "draw",
      opensAt: inSeconds(HOUR),
    });
    await sale.anteroom.patch(EVENT, { drawAt: inSeconds(0) });
    const page = await sale.visit();
    await untilPolled(page);
    assert.equal(await page.innerText("#position"), "4");
    assert.match(await page.innerText("#draw"), /joined after the draw/);
    const { text } = await sale.anteroom.visitor(EVENT).navigate("/tickets/a");
    assert.match(text, /id="draw"[^>]*>You joined after the draw/, "also without JavaScript");
  });

  test("says that places follow rank, and nothing of a draw, in a ranked pre-queue", async (t) => {
    const { anteroom, visit } = await startSale(t, { blocked: HELD });
    const board = await createBoard(anteroom, "loyalty");
    await board.write({ member: "m1", set: 10 });
    await anteroom.patch(EVENT, {
      order: "ranked",
      board: board.id,
      ties: "draw",
      invites: { secret: INVITE_SECRET },
      drawAt: inSeconds(HOUR / 2),
      opensAt: inSeconds(HOUR),
    });
    await eventually(async () => {
      const { text } = await anteroom.visitor(EVENT).navigate("/tickets/a");
      assert.match(text, /id="draw"[^>]*>You’re queuing as a guest/, "without JavaScript");
    });

    const page = await visit();
    await untilState(page, "prequeue");
    await untilPolled(page);
    assert.match(await page.innerText("#draw"), /queuing as a guest/);
    assert.doesNotMatch(await page.innerText("main"), /draw/i);
  });

  test("shows the stock, a wait for a restock, and the sell-out at the next poll", async (t) => {
    const sale = await startSale(t, { stock: 1200, onSoldOut: "pause" });
    const page = await sale.visit();
    await eventually(async () => (await page.innerText("#stock")) === "1,200 left");

    await sale.anteroom.patch(EVENT, { stock: 0 });
    await untilState(page, "paused", "soldOut");
    assert.equal(await page.innerText("h1"), "Sold out for now");
    assert.equal(await page.innerText("#position"), "1");

    // The next poll is kept back until the change is in force.
    const inForce = Promise.withResolvers();
    let polls = 0;
    await page.route(STATUS_ROUTE, async (route) => {
      polls += 1;
      await inForce.promise;
      await route.continue();
    });
    await sale.anteroom.patch(EVENT, { onSoldOut: "close" });
    await eventually(async () => (await sale.anteroom.summary(EVENT)).state === "closed");
    inForce.resolve();
    await untilState(page, "closed", "soldOut");
    assert.ok(polls <= 1, `${polls} polls`);
    assert.equal(await page.innerText("h1"), "Sold out");
    await assertAccessible(page);
  });

  test("holds a slot through a payment, and does not queue the cross-site return", async (t) => {
    const { anteroom, origin, visit } = await startSale(t, {
      ratePerMinute: 600,
      sessionSeconds: 3,
      maxSessionSeconds: 3,
      bypass: { routes: ["/tickets/return"] },
    });
    const provider = origin.url.replace("127.0.0.1", "localhost");
    let token;
    origin.on("/tickets/pay", async (request, response) => {
      token = decodeJwt(request.headers["anteroom-token"]);
      await anteroom.hold(EVENT, token.sid, 600);
      response.writeHead(303, { Location: `${provider}/bank` }).end();
    });
    origin.on("/bank", (_, response) => {
      response.writeHead(200, { "Content-Type": "text/html" });
      response.end(
        `<form method="post" action="${anteroom.url}/tickets/return"><button>Pay</button>`,
      );
    });
    origin.on("/tickets/return", (_, response) =>
      response.writeHead(303, { Location: "/tickets/receipt" }).end(),
    );

    const page = await visit("/tickets/pay");
    await page.getByRole("button").waitFor();
    await aSecondPast(new Date(token.exp * 1000).toISOString());
    await page.getByRole("button").click();
    await untilOnOrigin(page);
    assert.equal(origin.seen("/tickets/return")[0].headers.cookie, undefined);
    const [receipt] = origin.seen("/tickets/receipt");
    assert.equal(decodeJwt(receipt.headers["anteroom-token"]).sid, token.sid);
    assert.equal((await anteroom.stats(EVENT)).joined, 1);
  });
});
