// The documented recipes for shops that have no framework: a page that calls `fetch`, and a form.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { EVENT, startSale, untilState } from "../browser/sale.js";
import { FIELDS, TYPED, servePage, startShop } from "../browser/shop.js";
import { recipe } from "../support/recipes.js";
import { NAME, nameField, payButton, untilDialog, untilHeading } from "./sale.js";

const APP = `<script src="/_anteroom/shop.js"></script>
  <h1>Tickets</h1><label>Name <input></label><button>Pay</button>
  <script>
    document.querySelector("button").onclick = async () => {
      const body = document.querySelector("input").value;
      const response = await fetch("/api/orders", { method: "POST", body });
      document.querySelector("h1").textContent = await response.text();
    };
  </script>`;

for (const queue of [false, true]) {
  test(`a plain fetch orders once ${queue ? "after a wait" : "if a slot is free"}`, async (t) => {
    const settings = { ...recipe("An app with its own API"), ...(queue && { ratePerMinute: 0 }) };
    const { anteroom, origin, visit } = await startSale(t, settings);
    servePage(origin, "/", APP);
    origin.on("/api/orders", async (request, response) =>
      response.end(`Thank you, ${await text(request)}`),
    );

    const page = await visit("/");
    await nameField(page).fill(NAME);
    await payButton(page).click();
    if (queue) {
      await untilDialog(page);
      await anteroom.admit(EVENT, { count: 1 });
    }
    await untilHeading(page, `Thank you, ${NAME}`);
    assert.equal(origin.seen("/api/orders").length, 1);
  });
}

test("a server-rendered shop gets shop.js, takes a form after a wait, and releases", async (t) => {
  const settings = { ...recipe("A server-rendered shop"), ratePerMinute: 0 };
  const shop = await startShop(t, { ...settings, release: true, redirects: true });
  const page = await shop.visit("/tickets/checkout");
  await untilState(page, "queued");
  const loaded = page.waitForResponse(/\/_anteroom\/shop\.js/);
  await shop.admit();
  assert.equal((await loaded).status(), 200);

  await page.fill("#note", TYPED);
  await page.click("#order");
  await page.locator("#done").waitFor();
  assert.deepEqual(
    shop.orders.map(({ fields }) => [...fields]),
    [FIELDS],
  );
  await shop.untilNobodyIsIn();
});
