// Forms that a framework sends by script, after the session has lapsed or twice in a row.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { eventually, request } from "../support/index.js";
import {
  CHECKOUT,
  NAME,
  link,
  nameField,
  payButton,
  startSale,
  untilDialog,
  untilHeading,
  untilHydrated,
  untilWaitingPage,
} from "./sale.js";

const EXAMPLES = { "Next.js": "nextjs", "React Router": "react-router" };
const SHOPS = { ...EXAMPLES, SvelteKit: "sveltekit", Inertia: "inertia" };

const BRIEF = { sessionSeconds: 3 };

/** A sale whose shopper has loaded the checkout and filled it in. */
async function startCheckout(t, name, options) {
  const sale = await startSale(t, SHOPS[name], options);
  await sale.open(CHECKOUT);
  await nameField(sale.page).fill(NAME);
  return sale;
}

/** The count on an example's home page. */
async function ticketsSold({ shopUrl }) {
  return Number((await request(shopUrl, "/")).text.match(/Tickets sold: (\d+)/)[1]);
}

/** The shop has had the form once, and the shopper sees what they typed on its confirmation. */
async function assertOrdered(sale, name) {
  await untilHeading(sale.page, `Thank you, ${NAME}`);
  assert.equal(sale.formsSent(), 1);
  assert.equal(await sale.page.locator("dialog[open]").count(), 0);
  assert.deepEqual(sale.errors, []);
  if (name in EXAMPLES) {
    assert.equal(await ticketsSold(sale), 1);
    await sale.untilNobodyIsIn();
  }
}

for (const name of Object.keys(SHOPS)) {
  const untagged = name in EXAMPLES;

  describe(`in ${name}, after a lapse`, { concurrency: 2 }, () => {
    test("the order goes through if a slot is free, with no shop.js", async (t) => {
      const sale = await startCheckout(t, name, { ...BRIEF, untagged });
      await sale.lapse();
      await payButton(sale.page).click();
      await assertOrdered(sale, name);
      assert.equal(sale.loads.length, 1);
    });

    test("the order waits in a dialog and is sent once, with addScript alone", async (t) => {
      const sale = await startCheckout(t, name, { ...BRIEF, untagged, addScript: true });
      await sale.lapse({ queue: true });
      await payButton(sale.page).click();
      await untilDialog(sale.page);
      assert.equal(sale.formsSent(), 0);
      await sale.admit();
      await assertOrdered(sale, name);
      assert.equal(sale.loads.length, 1);
    });

    test("closing the dialog sends nothing, and shows no error screen", async (t) => {
      const sale = await startCheckout(t, name, { ...BRIEF, addScript: true });
      const { page } = sale;
      await sale.lapse({ queue: true });
      await payButton(page).click();
      await untilDialog(page);
      await page.getByRole("button", { name: "Close" }).click();
      if (name === "Inertia") {
        // It reports a network error, and keeps its form for another try.
        await eventually(() => sale.errors.length > 0);
        assert.equal(await nameField(page).inputValue(), NAME);
      } else {
        await untilWaitingPage(page);
        await sale.admit();
        await untilHeading(page, "A ticket for saturday");
        assert.deepEqual(sale.errors, []);
      }
      assert.equal(sale.formsSent(), 0);
    });

    test("with a queue and no shop.js, the waiting page leads back to the form", async (t) => {
      const sale = await startCheckout(t, name, { ...BRIEF, untagged });
      const { page } = sale;
      await sale.lapse({ queue: true });
      await payButton(page).click();
      await untilWaitingPage(page);
      await sale.admit();
      await untilHeading(page, "A ticket for saturday");
      await untilHydrated(page);
      assert.equal(sale.formsSent(), 0);

      await nameField(page).fill(NAME);
      await payButton(page).click();
      await assertOrdered(sale, name);
    });
  });
}

for (const [name, app] of Object.entries(EXAMPLES)) {
  describe(`the ${name} example`, { concurrency: 2 }, () => {
    test("has the dialog for a shopper who came from the open page", async (t) => {
      const sale = await startSale(t, app, BRIEF);
      const { page } = sale;
      await sale.open("/");
      await link(page).click();
      await nameField(page).fill(NAME);
      await sale.lapse({ queue: true });
      await payButton(page).click();
      await untilDialog(page);
      await sale.admit();
      await assertOrdered(sale, name);
      assert.equal(sale.loads.length, 1);
    });

    test("sends the order once with both its own tag and addScript", async (t) => {
      const sale = await startCheckout(t, name, { ...BRIEF, addScript: true });
      await sale.lapse({ queue: true });
      await payButton(sale.page).click();
      await untilDialog(sale.page);
      await sale.admit();
      await assertOrdered(sale, name);
    });

    test("shows the confirmation again on a reload, without a new place", async (t) => {
      const sale = await startCheckout(t, name);
      await payButton(sale.page).click();
      await assertOrdered(sale, name);
      await sale.page.reload();
      await assertOrdered(sale, name);
      assert.equal((await sale.stats()).joined, 1);
    });

    for (const when of ["in a session", "after a lapse", "into a queue"]) {
      test(`places one order for a double click ${when}`, async (t) => {
        const [lapses, queue] = [when !== "in a session", when === "into a queue"];
        const sale = await startCheckout(t, name, lapses ? BRIEF : {});
        const { page } = sale;
        if (lapses) await sale.lapse({ queue });
        const answer = sale.stall();
        await payButton(page).dblclick();
        if (queue) {
          await untilDialog(page);
          await sale.admit();
        }
        await eventually(() => sale.formsSent() > 0);
        answer();

        await untilHeading(page, `Thank you, ${NAME}`);
        await sale.untilNobodyIsIn();
        assert.equal(await ticketsSold(sale), 1);
        assert.equal(await page.getByRole("heading").textContent(), `Thank you, ${NAME}`);
        assert.deepEqual(sale.errors, []);
      });
    }

    test("places one order for a second click while the shop is working", async (t) => {
      const sale = await startCheckout(t, name);
      const { page } = sale;
      const answer = sale.stall();
      await payButton(page).click();
      await eventually(() => sale.formsSent() > 0);
      await payButton(page).click();
      answer();
      await untilHeading(page, `Thank you, ${NAME}`);
      await sale.untilNobodyIsIn();
      assert.equal(await ticketsSold(sale), 1);
      assert.deepEqual(sale.errors, []);
    });

    test("refuses an order that is sent to its own address", async (t) => {
      const sale = await startSale(t, app, { untagged: true });
      const { page } = sale;
      await page.goto(sale.shopUrl + CHECKOUT);
      await untilHydrated(page);
      await nameField(page).fill(NAME);
      await payButton(page).click();
      await page.getByText("only through the waiting room").waitFor();
      assert.equal(await ticketsSold(sale), 0);
    });

    test("goes on selling when the event is switched off, also to the same browser", async (t) => {
      const sale = await startCheckout(t, name, { queue: true, state: "off" });
      const { page } = sale;
      await payButton(page).click();
      await assertOrdered(sale, name);

      await sale.open(CHECKOUT);
      await nameField(page).fill("a friend");
      await payButton(page).click();
      await untilHeading(page, "Thank you, a friend");
      assert.equal(await ticketsSold(sale), 2);
    });
  });
}

test("a Next.js server action that is posted to an open URL is refused by its own check", async (t) => {
  const sale = await startCheckout(t, "Next.js", BRIEF);
  const { page, anteroom } = sale;
  await sale.lapse({ queue: true });
  await page.route(anteroom.url + CHECKOUT, (route) => route.continue({ url: `${anteroom.url}/` }));
  await payButton(page).click();
  await page.getByText("only through the waiting room").waitFor();
  assert.equal(sale.reached.findLast(({ method }) => method === "POST").url, "/");
  assert.equal(await ticketsSold(sale), 0);
});

test("anteroom/client, bundled by Turbopack, calls the page's origin", async (t) => {
  const sale = await startCheckout(t, "Next.js");
  assert.equal((await sale.stats()).active, 1);
  await sale.page.getByRole("button", { name: "Leave" }).click();
  await untilHeading(sale.page, "Summer festival");
  await sale.untilNobodyIsIn();
  assert.deepEqual(sale.errors, []);
});
