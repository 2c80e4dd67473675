// Several events on one site, as a waiter and an operator see them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { INVITE_SECRET, inSeconds } from "../../support/index.js";
import { assertAccessible } from "../axe.js";
import {
  EDITOR,
  field,
  fill,
  follow,
  press,
  save,
  startDashboard,
  unfold,
  untilText,
} from "../dashboard.js";
import { EVENT, startSale } from "../sale.js";

test("someone who is still waiting at a handover moves to the next queue by themselves", async (t) => {
  const sale = await startSale(t, { ratePerMinute: 0, priority: 1 });
  await sale.anteroom.createEvent("general", { routes: ["/tickets/*"], ratePerMinute: 0 });
  const page = await (await sale.newProfile()).newPage();
  await page.goto("/tickets/a");
  await page.locator(`[data-event="${EVENT}"][data-state="queued"]`).waitFor();

  await sale.anteroom.patch(EVENT, { guardUntil: inSeconds(2) });
  await page.locator('[data-event="general"][data-state="queued"]').waitFor();
  await sale.anteroom.admit("general", { count: 1 });
  await page.locator("#origin").waitFor();
});

test("the dashboard edits a season, and says which event guards a URL", async (t) => {
  const { sale, page } = await startDashboard(t, EDITOR, { profile: { timezoneId: "UTC" } });
  await sale.anteroom.createEvent("site", { routes: ["/*"], priority: -1, queueing: "atPeak" });
  for (const section of ["Sharing routes", "Capacity", "Pacing", "Bypass by a secret"])
    await unfold(page, section);
  await page.locator("summary", { hasText: /^Bypass$/ }).click();
  await page.getByLabel("Lower the rate while").check();
  await page.getByLabel("Monitors and partners").check();
  await field(page, "Queue").selectOption("atPeak");
  await fill(page, {
    Priority: 5,
    "In force until": "2099-01-01T10:00",
    "Share of errors to allow": 0.05,
    "Kinds of file that need no token": "css, png",
    "Header’s name": "X-Monitor",
    "Header’s value": INVITE_SECRET,
  });
  await save(page);
  assert.partialDeepStrictEqual((await sale.anteroom.admin("GET", `/events/${EVENT}`)).json, {
    priority: 5,
    guardUntil: "2099-01-01T10:00:00.000Z",
    queueing: "atPeak",
    pacing: { errorShare: 0.05, slowMs: 2000 },
    bypass: { extensions: ["css", "png"], header: { name: "X-Monitor" } },
  });
  await untilText(page.getByRole("region", { name: "Origin" }), /a minute, as set/);

  await follow(page, "Events");
  const answer = page.getByRole("region", { name: "Which event guards" }).getByRole("status");
  await fill(page, { "URL or path": "/tickets/a" });
  await press(page, "Check");
  await untilText(answer, new RegExp(`^${EVENT} guards .*site.*higher priority`));
  await page.getByLabel("Time in").fill("2099-01-01T10:01");
  await press(page, "Check");
  await untilText(answer, /^site guards .*No longer in force. Its live sessions still pass/);
  await assertAccessible(page);
});
