// The guide's recipe for a single-page app that has no framework, only `fetch` and a guarded API.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { EVENT, startSale } from "../browser/sale.js";
import { servePage } from "../browser/shop.js";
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
