// The waiting page's offer of a reminder, and the dashboard's view of the webhook.

import assert from "node:assert/strict";
import { test } from "node:test";
import english from "../../../public/locales/en.json" with { type: "json" };
import { accept, refuse, startReceiver } from "../../support/shop/receiver.js";
import { assertAccessible } from "../axe.js";
import {
  field,
  fill,
  follow,
  openDashboard,
  press,
  save,
  unfold,
  untilText,
} from "../dashboard.js";
import { EVENT, startSale, untilPosition } from "../sale.js";

test("a visitor leaves a contact, closes the page, and is called", async (t) => {
  const receiver = await startReceiver(t);
  const sale = await startSale(t);
  const page = await sale.visit("/tickets/a");
  await untilPosition(page, 1);
  assert.equal(await page.isVisible("#reminder"), false);

  await sale.anteroom.patch(EVENT, { webhook: receiver.webhook });
  await page.route("**/notify", (route) => route.abort());
  await page.getByText(english["reminder.offer"]).click();
  await untilText(page.locator("#reminder-outcome"), english["reminder.unknown"]);
  async function submit(contact, outcome) {
    await fill(page, { [english["reminder.label"]]: contact });
    await press(page, english["reminder.save"]);
    await untilText(page.locator("#reminder-outcome"), english[`reminder.${outcome}`]);
  }
  await submit("fan@example.com", "failed");
  await page.unrouteAll();
  await submit("", "withdrawn");
  await submit("fan@example.com", "saved");
  await assertAccessible(page);

  await page.close();
  await sale.anteroom.admit(EVENT, { count: 1 });
  assert.equal((await receiver.until("visitor.called")).data.contact, "fan@example.com");
});

test("an operator adds a webhook, sends a test, and retries it when it fails", async (t) => {
  const receiver = await startReceiver(t);
  const page = await openDashboard(t, await startSale(t), `#/events/${EVENT}`);
  const panel = page.getByRole("region", { name: "Deliveries" });
  await page.getByRole("region", { name: "Controls" }).waitFor();
  assert.equal(await panel.isVisible(), false);

  await follow(page, "Settings");
  await unfold(page, "Webhook");
  await field(page, "Send reminders and news to a webhook").check();
  const { url, secret } = receiver.webhook;
  await fill(page, { "Receiver’s URL": url, "Signing secret": secret });
  await save(page);

  receiver.answer = refuse(503, { "Retry-After": "3600" });
  await press(panel, "Send a test");
  await untilText(panel.getByRole("listitem"), /webhook\.test.*HTTP 503.*pending/);
  await assertAccessible(page);

  receiver.answer = accept;
  await press(panel, "Retry");
  await untilText(panel.getByRole("listitem"), /2 attempts.*delivered/);
});
