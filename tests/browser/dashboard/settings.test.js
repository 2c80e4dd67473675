// The dashboard's editor of settings.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createBoard } from "../../support/boards.js";
import { HOUR, INVITE_SECRET, inSeconds, makeInvite } from "../../support/index.js";
import { assertAccessible } from "../axe.js";
import {
  EDITOR,
  field,
  fill,
  follow,
  press,
  preview,
  save,
  startDashboard,
  stored,
  unfold,
  untilText,
} from "../dashboard.js";
import { EVENT } from "../sale.js";

/** Presses `verb`, and claims that the field with the `label` is then in focus with the `fault`. */
async function assertRefused(page, verb, label, fault) {
  await press(page, verb);
  const invalid = field(page, label).and(page.locator('[aria-invalid="true"]:focus'));
  await untilText(page.locator(".field", { has: invalid }).locator(".error"), fault);
}

test("an error appears at its field, even in a folded section", async (t) => {
  const { sale, page } = await startDashboard(t, "#/new");
  const refused = (label, fault) => assertRefused(page, "Create event", label, fault);

  await fill(page, { "Event id": "Big Gig", "Visitors per minute": 60 });
  await refused("Event id", /format/);
  await fill(page, { "Event id": EVENT });
  await refused("Event id", /another event/);
  await fill(page, { "Event id": "gig", "Guarded routes": "/tickets/gig/*" });
  await refused("Guarded routes", /overlaps/);
  await fill(page, { "Guarded routes": "/gig/*\n/a*/b" });
  await refused("Guarded routes", /^Entry 2: /);

  await unfold(page, "All other settings");
  await unfold(page, "Timings");
  await fill(page, { "Guarded routes": "/gig/*", "Shortest poll interval (ms)": 5 });
  await unfold(page, "All other settings");
  await refused("Shortest poll interval (ms)", /must be from 200/);
  await assertAccessible(page);
  assert.equal((await sale.anteroom.admin("GET", "/events")).json.events.length, 1);
});

test("several mistakes are shown at once, each at its field", async (t) => {
  const { page } = await startDashboard(t, EDITOR);
  await unfold(page, "Timings");
  await fill(page, { "Guarded routes": "/a*/b\n/gig/*\n/c//d", "Shortest poll interval (ms)": 5 });
  await assertRefused(page, "Save changes", "Guarded routes", /^Entry 1: .*\sEntry 3: /);
  const poll = page.locator(".field", { has: field(page, "Shortest poll interval (ms)") });
  await untilText(poll.locator(".error"), /must be from 200/);
});

test("times are shown and typed in the operator's zone, summer or winter", async (t) => {
  const [opensAt, profile] = ["2040-01-10T14:00:00Z", { timezoneId: "America/New_York" }];
  const { sale, page } = await startDashboard(t, EDITOR, { opensAt, profile });
  assert.equal(await field(page, "Opens").inputValue(), "2040-01-10T09:00");

  await fill(page, { Closes: "2040-01-10T08:00" });
  await assertRefused(page, "Save changes", "Closes", /10 Jan 2040, 09:00/);
  await fill(page, { Closes: "2040-07-10T09:00" });
  await save(page);
  assert.equal((await stored(sale)).closesAt, "2040-07-10T13:00:00.000Z");
  await page.getByText("closes 10 Jul 2040, 09:00").waitFor();
});

test("saving keeps a blank secret and what changed meanwhile, and drops what was cleared", async (t) => {
  const strings = { hint: "Stay here", "queued.heading": "Nearly there" };
  const invites = { secret: INVITE_SECRET };
  const settings = { stock: 9, maxActive: 5, invites, page: { strings } };
  const { sale, page } = await startDashboard(t, EDITOR, settings);
  await sale.anteroom.patch(EVENT, { stock: 3 });

  await unfold(page, "Waiting page");
  await fill(page, { "Most inside at once": "" });
  await press(page, "Remove your wording of “You’re in the queue”");
  await field(page, "Nobody joins without an invite").check();
  await save(page);
  const event = await stored(sale);
  assert.deepEqual(
    [event.stock, event.maxActive, event.invites.required, event.page.strings],
    [3, undefined, true, { hint: "Stay here" }],
  );
  await sale.anteroom.visitor(EVENT).join({ invite: await makeInvite(EVENT, "member") });

  await follow(page, "Settings");
  await field(page, "Accept invites").uncheck();
  await save(page);
  assert.equal((await stored(sale)).invites, undefined);
});

test("an event can be ordered by a board, if that board exists", async (t) => {
  const settings = { opensAt: inSeconds(HOUR), invites: { secret: INVITE_SECRET } };
  const { sale, page } = await startDashboard(t, EDITOR, settings);
  const board = await createBoard(sale.anteroom, "loyalty");
  await board.write({ member: "m1", set: 10 });

  await field(page, "Order").selectOption("By rank");
  await field(page, "Equal scores").selectOption("Random draw");
  await fill(page, { "Ranking board": "royalty" });
  await assertRefused(page, "Save changes", "Ranking board", /royalty does not exist/);
  await fill(page, { "Ranking board": board.id });
  await save(page);
  const event = await stored(sale);
  assert.deepEqual([event.order, event.board, event.ties], ["ranked", board.id, "draw"]);

  await follow(page, "Settings");
  await field(page, "Order").selectOption("First come, first served");
  assert.equal(await field(page, "Ranking board").isVisible(), false);
  await save(page);
  assert.equal((await stored(sale)).order, "fifo");
});

test("any language can be set and previewed, and saving keeps the lines in it", async (t) => {
  const strings = {
    "queued.heading": { fa: "شما در صف هستید", "pt-PT": "Está na fila" },
    "stock.few": { pl: "{stock} bilety" },
  };
  const { sale, page } = await startDashboard(t, EDITOR);
  await sale.anteroom.patch(EVENT, { page: { strings } });
  await page.reload();
  await unfold(page, "Waiting page");
  await field(page, "Persian for “You’re in the queue”").waitFor();

  await field(page, "Preview language").selectOption("Another language…");
  await page.getByRole("region", { name: "Preview" }).getByLabel("Language tag").fill("fa");
  await page.keyboard.press("Enter");
  await untilText(preview(page).locator('html[dir="rtl"] h1'), strings["queued.heading"].fa);
  await assertAccessible(page);

  await field(page, "Language").selectOption("Another language…");
  const tag = page.locator(".field.language").getByLabel("Language tag");
  await tag.fill("no such tag");
  await page.keyboard.press("Enter");
  await tag.and(page.locator("[aria-invalid]:focus")).waitFor();
  await tag.fill("cy");
  await save(page);
  assert.deepEqual((await stored(sale)).page, { lang: "cy", strings });
});

test("the preview shows unsaved settings, by state and language", async (t) => {
  const { sale, page } = await startDashboard(t, EDITOR);

  await fill(page, { Title: "A draft" });
  await page.keyboard.press("Tab");
  await untilText(preview(page).locator("#title"), "A draft");
  await field(page, "Preview state").selectOption("paused");
  await field(page, "Preview language").selectOption("de");
  await preview(page).locator('html[lang="de"] main[data-state="paused"]').waitFor();
  assert.equal((await stored(sale)).title, undefined);
});
