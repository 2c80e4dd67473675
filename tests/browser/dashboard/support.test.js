// The support panel says what the caller sees, and offers a pass only where one would help.

import assert from "node:assert/strict";
import { test } from "node:test";
import { untilAdmitted } from "../../support/sale.js";
import { useLink } from "../../support/team.js";
import { assertAccessible } from "../axe.js";
import { EVENT_VIEW, field, fill, press, startDashboard, untilText } from "../dashboard.js";
import { EVENT } from "../sale.js";

/** Opens the dashboard, and has a caller join from a network of their own. */
async function startCall(t) {
  const { sale, page } = await startDashboard(t, EVENT_VIEW, { ahead: 2 });
  const caller = sale.anteroom.visitor(EVENT);
  await caller.join(undefined, { "CF-Connecting-IP": "203.0.113.9" });
  await fill(page, { "Caller’s reference": caller.standing.reference });
  const card = page.locator(".caller");
  async function assertFinds(text, buttons) {
    await press(page, "Look up");
    await untilText(card, text);
    assert.deepEqual(await card.getByRole("button").allTextContents(), buttons);
  }
  return { anteroom: sale.anteroom, page, card, assertFinds };
}

test("the panel follows a pause, a sell-out, a closing, a sweep and the end of the event", async (t) => {
  const { anteroom, page, assertFinds } = await startCall(t);
  await anteroom.patch(EVENT, { state: "paused" });
  await assertFinds(/position 3\. The queue is paused/, ["Issue a pass"]);
  await anteroom.patch(EVENT, { state: "open", stock: 0 });
  await assertFinds(/sold out/, []);
  await anteroom.patch(EVENT, { state: "closed", stock: null });
  await assertFinds(/is closed/, []);
  await anteroom.patch(EVENT, { state: "open" });
  await anteroom.admin("POST", `/events/${EVENT}/sweeps`, { json: { network: "203.0.113.0/24" } });
  await assertFinds(/their network is swept/, ["Issue a pass"]);
  await assertAccessible(page);
  await anteroom.patch(EVENT, { guardUntil: "2020-01-01T00:00:00Z" });
  await assertFinds(/has finished/, []);
});

test("a pass that is opened on another device shows as in, with the new reference", async (t) => {
  const { anteroom, page, card, assertFinds } = await startCall(t);
  await assertFinds(/position 3/, ["Issue a pass"]);
  await press(card, "Issue a pass");
  const phone = anteroom.visitor(EVENT);
  await useLink(phone, await field(page, "Link of the pass").inputValue());
  await anteroom.admit(EVENT, { count: 1 });
  await untilAdmitted(phone);

  const isIn = `reference ${phone.standing.reference}\\. They are in\\..*earlier reference.*position 3`;
  await assertFinds(new RegExp(isIn, "s"), ["End session"]);
  await press(card, "End session");
  await press(page.getByRole("dialog"), "End session");
  await untilText(card, /Their visit is over/);
});
