// Running a sale from the dashboard.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { eventually } from "../../support/index.js";
import { assertAccessible } from "../axe.js";
import {
  EVENT_VIEW,
  field,
  fill,
  follow,
  press,
  preview,
  save,
  signIn,
  startDashboard,
  untilStat,
  untilText,
} from "../dashboard.js";
import { EVENT, untilOnOrigin, untilState } from "../sale.js";

test("an operator runs a sale from its creation until it is sold out", async (t) => {
  const { sale, page } = await startDashboard(t);
  const urls = [];
  page.on("request", (request) => urls.push(request.url()));

  await follow(page, "New event");
  await fill(page, { "Event id": "gig", "Guarded routes": "/gig/*", "Visitors per minute": 0 });
  await save(page, "Create event");
  const first = await sale.visit("/gig/a");
  await untilState(first, "queued");
  const second = await sale.visit("/gig/a");
  await untilStat(page, "waiting", 2);

  await press(page, "Pause");
  await fill(page, { "Message to visitors": "Back in a moment" });
  await press(page, "Set message");
  await untilState(first, "paused");
  await untilText(first.locator("#message"), "Back in a moment");

  await press(page, "Resume");
  await fill(page, { "Let in more now": 1 });
  await press(page, "Admit");
  await untilOnOrigin(first);
  await untilStat(page, "active", 1);

  await press(page, "Sold out");
  await press(page, "Mark sold out");
  await untilState(second, "closed", "soldOut");
  await untilText(page.locator(".badge"), "Sold out");
  await untilText(page.locator("figure", { hasText: "Active sessions" }), /Active1$/);

  const [download] = await Promise.all([
    page.waitForEvent("download"),
    press(page, "Download CSV"),
  ]);
  assert.equal(download.suggestedFilename(), "gig-history.csv");
  assert.match(await readFile(await download.path(), "utf8"), /^time,joined,.*stock=0/s);

  await fill(page, { Stock: 5, "Visitors per minute": 600 });
  await press(page, "Set stock");
  await press(page, "Set rate");
  await untilOnOrigin(await sale.visit("/gig/a"));
  assert.ok(!urls.join().includes(sale.anteroom.env.ADMIN_TOKEN));
});

test("a reset and a deletion happen only once confirmed", async (t) => {
  const { sale, page } = await startDashboard(t, EVENT_VIEW, { ahead: 2 });
  const dialog = page.getByRole("dialog");

  await press(page, "Reset queue");
  await assertAccessible(page);
  await press(dialog, "Cancel");
  await press(page, "Delete event");
  await page.keyboard.press("Escape");
  assert.equal((await sale.anteroom.stats(EVENT)).joined, 2);

  await press(page, "Reset queue");
  await press(dialog, "Reset queue");
  await untilStat(page, "joined", 0);
  await press(page, "Delete event");
  await press(dialog, "Delete event");
  await page.getByText("No events yet").waitFor();
});

test("a read-only token watches, and is shown no controls", async (t) => {
  const token = randomBytes(32).toString("hex");
  const env = { READ_TOKEN: token };
  const { page } = await startDashboard(t, EVENT_VIEW, { ahead: 1, env, token });
  await page.reload();
  await untilStat(page, "waiting", 1);
  assert.equal(await page.getByRole("region", { name: "Controls" }).count(), 0);

  await press(page, "Sign out");
  await signIn(page, "mistyped");
  await untilText(page.getByRole("alert"), /not accepted/);
  assert.equal(await page.evaluate(() => sessionStorage.length + localStorage.length), 0);
  await assertAccessible(page);
});

test("on a phone, every view fits, is accessible, and shows markup as text", async (t) => {
  const [title, message] = ['<img src="x" id="markup">', '</textarea><b id="markup">Hi</b>'];
  const profile = { viewport: { width: 360, height: 740 } };
  const { page } = await startDashboard(t, "", { title, message, profile });
  async function assertSound() {
    assert.equal(await page.locator("#markup").count(), 0);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    await assertAccessible(page);
  }
  await assertSound();

  await follow(page, title);
  await untilText(page.locator("h1"), title);
  assert.equal(await field(page, "Message to visitors").inputValue(), message);
  await untilText(preview(page).locator("#title"), title);
  await untilText(preview(page).locator("#message"), message);
  await assertSound();

  await follow(page, "Settings");
  await field(page, "Title").waitFor();
  for (const folded of await page.locator("details").all()) {
    await folded.evaluate((details) => (details.open = true));
  }
  await assertSound();
});

test("figures that stop coming are marked as out of date until they are back", async (t) => {
  const { page } = await startDashboard(t, EVENT_VIEW);
  const warning = page.getByText("These figures are out of date");
  await untilStat(page, "waiting", 0);
  const comeBack = () => page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));

  await page.route("**/stats", (route) => route.abort());
  await comeBack();
  await warning.waitFor();
  await page.unroute("**/stats");
  await comeBack();
  await eventually(() => warning.isHidden());
});
