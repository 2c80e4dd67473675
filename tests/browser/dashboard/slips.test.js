// The dashboard with a second operator, a second click, and slips of the hand.

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "../../support/index.js";
import { auditLog } from "../../support/team.js";
import {
  EDITOR,
  EVENT_VIEW,
  field,
  fill,
  follow,
  openDashboard,
  press,
  preview,
  save,
  startDashboard,
  stored,
  unfold,
  untilText,
} from "../dashboard.js";
import { EVENT } from "../sale.js";

test("two operators' routes are both kept, and the second to change a rate is told", async (t) => {
  const { sale, page: first } = await startDashboard(t, EDITOR);
  const second = await openDashboard(t, sale, EDITOR);
  await fill(first, {
    "Guarded routes": "/tickets/*\n/checkout, /basket/*",
    "Visitors per minute": 30,
  });
  await fill(second, { "Guarded routes": "/tickets/*\n/pay", "Visitors per minute": 90 });
  await save(first);
  await press(second, "Save changes");
  await second.getByText("Someone else has changed this to 30").waitFor();
  assert.equal((await stored(sale)).ratePerMinute, 30);

  // One more edit lands between the second's reading and their writing.
  let isFirstTry = true;
  await second.route(`**/events/${EVENT}`, async (route) => {
    if (route.request().method() === "PATCH" && isFirstTry) {
      isFirstTry = false;
      await sale.anteroom.patch(EVENT, { routes: [...(await stored(sale)).routes, "/late"] });
    }
    await route.continue();
  });
  await save(second);
  const { routes, ratePerMinute } = await stored(sale);
  assert.deepEqual(
    [routes, ratePerMinute],
    [["/tickets/*", "/checkout", "/basket/*", "/late", "/pay"], 90],
  );
});

test("a second click undoes and doubles nothing, and an order that has to wait is shown", async (t) => {
  const { sale, page } = await startDashboard(t, EVENT_VIEW, { maxActive: 3 });
  const clickTwice = async (name, first) => {
    const button = page.getByRole("button", { name, exact: true });
    await button.dblclick();
    await untilText(page.locator("#toast"), first);
    await button.click({ force: true });
  };
  await clickTwice("Pause", "The queue is paused");
  await untilText(page.locator(".title .badge"), "Paused");
  await clickTwice("Admit", "Ordered 10 more, but they wait: it is paused");
  await page
    .getByText("10 ordered in, and not in yet: it is paused. Sessions: 0 of at most 3.")
    .waitFor();
  await press(page, "Cancel the order");
  await page.getByText("Still to let in: 10 → 0").waitFor();

  await sale.anteroom.patch(EVENT, { stock: 0 });
  await press(page, "Resume");
  await untilText(page.locator("#toast"), "Resumed, but nobody goes in yet: it is sold out");
  for (const line of ["State: Open → Paused", "State: Paused → Open"])
    await page.getByText(line).waitFor();
  const actions = (await auditLog(sale.anteroom)).map(({ action }) => action);
  assert.deepEqual(actions, ["put", "patch", "admit", "admit", "patch", "patch"]);
});

test("a rate is not saved over a colleague's change until the operator has been told", async (t) => {
  const { sale, page } = await startDashboard(t, EVENT_VIEW);
  const rate = field(page, "Visitors per minute");
  await rate.fill("8");
  await sale.anteroom.patch(EVENT, { ratePerMinute: 9 });
  await press(page, "Set rate");
  await untilText(
    page.getByRole("alert"),
    /^“Visitors per minute”: Someone else has changed this to 9/,
  );
  await press(page, "Set rate");
  await eventually(async () => (await stored(sale)).ratePerMinute === 8);
});

test("likely slips get a warning first", async (t) => {
  const { sale, page } = await startDashboard(t, EVENT_VIEW, {
    profile: { timezoneId: "Europe/Berlin" },
  });
  const dialog = page.getByRole("dialog");
  const assertWarned = async (warning) => {
    await untilText(dialog, warning);
    await press(dialog, "Cancel");
  };
  await follow(page, "Settings");
  await field(page, "Order").selectOption("Random draw");
  await fill(page, { "Draw or ranking at": "2020-01-01T10:00" });
  await press(page, "Save changes");
  await untilText(
    page.locator("#opensAt-error"),
    /^is required with “Joins start”, “Draw or ranking at”/,
  );
  await fill(page, { Opens: "2040-03-25T02:30" });
  await press(page, "Save changes");
  await untilText(page.locator("#opensAt-error"), /does not exist in Europe\/Berlin/);

  await unfold(page, "Waiting page");
  await fill(page, { Opens: "2040-03-25T10:00", Template: "{{ standing.position + 1 }}" });
  await press(page, "Save changes");
  await assertWarned(/The draw’s time, 1 Jan 2020, 10:00, has passed.*The preview fails/);
  await page.goBack();
  await assertWarned(/Leave without saving/);
  await eventually(() => page.url().endsWith(EDITOR));
  assert.equal((await stored(sale)).order, "fifo");

  await press(page, "Save changes");
  await press(dialog, "Save anyway");
  await press(page, "Reset queue");
  await assertWarned(/new seed/);
});

test("the preview has every state of the page", async (t) => {
  const { page } = await startDashboard(t, EVENT_VIEW);
  const states = await field(page, "Preview state")
    .locator("option")
    .evaluateAll((all) => all.map((it) => it.value));
  const seen = new Set([""]);
  for (const state of states) {
    await field(page, "Preview state").selectOption(state);
    await eventually(async () => {
      const text = await preview(page).locator(".card").innerText({ timeout: 1000 });
      return !seen.has(text) && seen.add(text);
    });
  }
  for (const words of [/random draw/, /Sold out/, /One quick check/, /can’t give you a place/])
    assert.match([...seen].join(), words);
});
