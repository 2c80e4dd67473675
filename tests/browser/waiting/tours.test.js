// A tour's dates and lanes, as a shopper and an operator see them.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { createVerifier } from "../../../kit/verify.js";
import { BRISK, INVITE_SECRET, eventually, makeInvite } from "../../support/index.js";
import { assertAccessible } from "../axe.js";
import { fill, openDashboard, press } from "../dashboard.js";
import { openTab, startSale, untilOnOrigin, untilState } from "../sale.js";

const INVITES = { secret: INVITE_SECRET, required: true, loginUrl: "/login?next={return}" };

/** A paused pool with these events, in front of a shop whose checkout verifies tokens. */
async function startTour(t, events, pool) {
  const sale = await startSale(t, { routes: [] });
  const { anteroom, origin } = sale;
  const json = { title: "Arena tour", ratePerMinute: 600, routes: ["/checkout/*"], ...pool };
  await anteroom.admin("PUT", "/pools/tour", { json: { ...json, state: "paused" } });
  for (const [id, settings] of Object.entries(events))
    await anteroom.createEvent(id, { ...BRISK, ratePerMinute: null, pool: "tour", ...settings });

  const verify = createVerifier({ url: anteroom.url, pools: ["tour"] });
  const paid = [];
  const html = (response, body) =>
    response.writeHead(200, { "Content-Type": "text/html" }).end(body);
  origin.on("/checkout/basket", (_, response) =>
    html(
      response,
      '<form id="origin" method="post" action="/checkout/pay"><button>Pay</button></form>',
    ),
  );
  origin.on("/checkout/pay", async (request, response) => {
    paid.push((await verify(request))?.aud);
    response.writeHead(303, { Location: "/checkout/thanks", "Anteroom-Release": "1" }).end();
  });
  origin.on("/login", async (request, response) => {
    const Location = new URL(request.url, origin.url).searchParams.get("next");
    const cookie = `anteroom_invite_fans=${await makeInvite("fans", "ada")}; Path=/`;
    response.writeHead(302, { Location, "Set-Cookie": cookie }).end();
  });
  const open = () => anteroom.admin("PATCH", "/pools/tour", { json: { state: "open" } });
  const stats = async () => (await anteroom.admin("GET", "/pools/tour/stats")).json;
  return { ...sale, paid, open, stats };
}

const DATES = {
  london: { title: "London", routes: ["/london/*"] },
  paris: { title: "Paris", routes: ["/paris/*"] },
};

const LANES = {
  fans: { title: "Fan club", routes: ["/london/*"], priority: 2, share: 3, invites: INVITES },
  cards: { title: "Card holders", routes: ["/london/*"], priority: 1, codes: { required: true } },
  public: { title: "General sale", routes: ["/london/*"] },
};

async function pay(page) {
  await page.goto("/checkout/basket");
  await page.getByRole("button", { name: "Pay" }).click();
  await page.waitForURL("**/checkout/thanks");
  await untilOnOrigin(page);
}

const untilInLane = (page, name) => page.locator("#lane", { hasText: name }).waitFor();

describe("a tour", { concurrency: 2 }, () => {
  test("has a shopper queue for one date through a crash, and pay at the shared checkout", async (t) => {
    const tour = await startTour(t, DATES, { maxActive: 1 });
    await tour.open();
    const first = await tour.visit("/london/seats");
    await untilOnOrigin(first);
    const second = await tour.visit("/paris/seats");
    await untilState(second, "queued");

    await tour.anteroom.restart();
    await second.goto("/checkout/basket");
    await untilState(second, "queued");
    assert.equal(await second.textContent("#title"), "Paris");
    assert.partialDeepStrictEqual(await tour.stats(), { active: 1, waiting: 1 });

    await pay(first);
    await untilOnOrigin(second);
    await pay(second);
    assert.deepEqual(tour.paid, ["london", "paris"]);
  });

  test("lets a stranger at the checkout choose a date", async (t) => {
    const tour = await startTour(t, DATES);
    const page = await tour.visit("/checkout/basket");
    assert.deepEqual(await page.getByRole("link").allTextContents(), ["London", "Paris"]);
    await assertAccessible(page);
    await page.getByRole("link", { name: "Paris" }).click();
    await untilState(page, "paused");
    await tour.open();
    await untilOnOrigin(page);
    await pay(page);
    assert.deepEqual(tour.paid, ["paris"]);
  });

  test("takes a member and a guest through two lanes, and a crash", async (t) => {
    const tour = await startTour(t, LANES);
    const [guest, member] = [
      await tour.visit("/london/seats"),
      await tour.visit("/login?next=/london/seats"),
    ];
    await untilInLane(guest, "General sale");
    await untilInLane(member, "Fan club");
    await assertAccessible(guest);
    await tour.anteroom.restart();
    await tour.open();
    for (const page of [member, guest]) await untilOnOrigin(page).then(() => pay(page));
    assert.deepEqual(tour.paid, ["fans", "public"]);
  });

  test("lets a guest change lanes, and go in through the old one if that comes first", async (t) => {
    const tour = await startTour(t, LANES);
    const made = await tour.anteroom.admin("POST", "/events/cards/codes", { json: { count: 1 } });
    const page = await tour.visit("/london/seats");
    const enter = async (code) => {
      await page.getByLabel("Have a code for Card holders?").fill(code);
      await page.getByRole("button", { name: "Use code" }).click();
    };
    await enter("WRONG");
    await page.getByRole("alert").getByText("That code isn’t valid").waitFor();
    await enter(made.json.codes[0]);
    await untilInLane(page, "Card holders");
    await page.getByRole("link", { name: "Sign in for Fan club" }).click();
    await untilInLane(page, "Fan club");
    await assertAccessible(page);

    for (const lane of ["fans", "cards"]) await tour.anteroom.patch(lane, { state: "paused" });
    await tour.open();
    await untilOnOrigin(page);
    await pay(page);
    assert.deepEqual(tour.paid, ["public"]);
  });

  test("moves a member on to the public lane when theirs sells out", async (t) => {
    const tour = await startTour(t, LANES, { ratePerMinute: 0 });
    await tour.open();
    const page = await openTab(await tour.newProfile(), "/login?next=/london/seats");
    await untilInLane(page, "Fan club");
    await tour.anteroom.patch("fans", { stock: 0 });
    await untilInLane(page, "General sale");
  });

  test("is run from the dashboard's page for its pool", async (t) => {
    const tour = await startTour(t, DATES);
    const shopper = await tour.visit("/paris/seats");
    const page = await openDashboard(t, tour, "#/pools");
    await page.getByRole("link", { name: "Arena tour" }).click();
    const paris = page.getByRole("row", { name: /^Paris/ }).getByRole("cell");
    const untilParisIs = (...cells) =>
      eventually(async () => (await paris.allTextContents()).slice(0, 5).join() === cells.join());
    await untilParisIs("Paused", 1, 1, 0, 0);
    await assertAccessible(page);

    await fill(page, { "Most inside at once": 5 });
    await press(page, "Set cap");
    await page.getByText("at most 5 inside").waitFor();
    await press(page, "Resume");
    await untilOnOrigin(shopper);
    await untilParisIs("Open", 1, 0, 1, 1);

    await press(page, "Pause");
    await page.getByRole("link", { name: "Paris" }).click();
    await page.locator(".title .badge", { hasText: "Paused" }).waitFor();
    await fill(page, { "Share of the pool": 4 });
    await press(page, "Set share");
    await page.getByText("share 4 of the pool tour").waitFor();
  });
});
