// Creating a sale from what the operator wants.

import assert from "node:assert/strict";
import { test } from "node:test";
import { makeInvite } from "../../support/index.js";
import {
  EDITOR,
  field,
  fill,
  press,
  preview,
  save,
  startDashboard,
  stored,
  unfold,
  untilText,
} from "../dashboard.js";
import { EVENT } from "../sale.js";

const choose = (page, plan) => page.getByRole("radio", { name: plan }).check();
const read = async ({ anteroom }, path) => (await anteroom.admin("GET", path)).json;

test("a presale keeps what was typed under another plan, has a preview, and then asks for its codes", async (t) => {
  const { sale, page } = await startDashboard(t, "#/new", { profile: { timezoneId: "UTC" } });
  await fill(page, {
    Title: "Café Tour: fans",
    "Visitors per minute": 300,
    "Most inside at once": 900,
  });
  const [rate, cap] = await Promise.all(
    ["Visitors per minute", "Most inside at once"].map((label) => field(page, label).boundingBox()),
  );
  assert.equal(rate.y, cap.y);
  await choose(page, "Protection for a whole site");
  await choose(page, "A presale with codes");
  await untilText(preview(page).locator("#title"), "Café Tour: fans");

  assert.equal(await field(page, "Draw or ranking at").isVisible(), false);
  await field(page, "Order").selectOption("Random draw");
  await fill(page, {
    "Guarded routes": "/fans/*",
    "Draw or ranking at": "2040-03-01T09:55",
    Opens: "2040-03-01T10:00",
  });
  await save(page, "Create event");
  const event = await read(sale, "/events/cafe-tour-fans");
  assert.partialDeepStrictEqual(event, {
    order: "draw",
    ratePerMinute: 300,
    maxActive: 900,
    codes: { required: true },
  });
  assert.deepEqual(
    [event.queueing, event.priority, event.pacing],
    [undefined, undefined, undefined],
  );
  await untilText(
    page.locator("#flow"),
    "Nobody gets in yet: the draw is at 1 Mar 2040, 09:55, and it opens at 1 Mar 2040, 10:00.",
  );
  await page.getByText("has none yet, so nobody can join").waitFor();
  const ready = page.getByText("It is ready");
  assert.equal(await ready.isVisible(), false);
  await press(page, "Go to the codes");
  await fill(page, { "How many to generate": 5 });
  await press(page, "Generate");
  await ready.waitFor();
});

test("protection for a whole site stands beside a sale", async (t) => {
  const { sale, page } = await startDashboard(t, "#/new");
  await choose(page, "Protection for a whole site");
  await fill(page, { Title: "Site", "Visitors per minute": 600 });
  await save(page, "Create event");
  await untilText(page.locator("#flow"), /Everyone goes straight in/);
  assert.equal((await read(sale, "/guard?url=/tickets/a")).event, EVENT);
  assert.equal((await read(sale, "/guard?url=/about")).event, "site");
});

test("a tour is checked whole before any of it is made, and is finished after a failure half way", async (t) => {
  const { sale, page } = await startDashboard(t, "#/new");
  await choose(page, "A tour");
  await fill(page, {
    Title: "Arena",
    "Pages that all dates share": "/checkout/*",
    "Visitors per minute": 600,
  });
  for (const [index, [name, route]] of [
    ["Berlin", "/berlin/*"],
    ["서울", "/tickets/seoul"],
  ].entries()) {
    await field(page, "Name of the date").nth(index).fill(name);
    await field(page, "Its pages").nth(index).fill(route);
  }
  await press(page, "Create tour");
  await untilText(page.locator("#dates-error"), /^Entry 2: .*overlaps/);
  assert.deepEqual((await read(sale, "/pools")).pools, []);

  await field(page, "Its pages").nth(1).fill("/seoul/*");
  await page.route("**/events/arena-2", (route) => route.abort(), { times: 1 });
  await press(page, "Create tour");
  await untilText(page.getByRole("alert"), /did not answer/);
  await save(page, "Create tour");
  assert.deepEqual(Object.keys((await read(sale, "/pools/arena/stats")).events), [
    "arena-2",
    "arena-berlin",
  ]);
});

test("all errors show at once, whether the browser or the API finds them", async (t) => {
  const { page } = await startDashboard(t, "#/new");
  await choose(page, "A scheduled drop");
  await unfold(page, "All other settings");
  await unfold(page, "Waiting page");
  await fill(page, { "Event id": EVENT, "Guarded routes": "tickets", Colour: "green" });
  await press(page, "Create event");
  await untilText(
    page.getByRole("alert"),
    "Not saved. Look at “Event id”, “Guarded routes”, “Opens”, “Visitors per minute”, “Colour”.",
  );
  assert.equal(await page.locator('[aria-invalid="true"]').count(), 5);
});

test("a secret is generated and shown, wording is changed line by line, and folded sections say what they hold", async (t) => {
  const { sale, page } = await startDashboard(t, EDITOR, { turnSeconds: 120 });
  await untilText(
    page.locator("summary", { hasText: "Timings" }),
    /^TimingsTime to take a turn \(seconds\): 120 · /,
  );
  for (const [section, toggle] of [
    ["Invites", "Accept invites"],
    ["Webhook", "Send reminders and news to a webhook"],
  ]) {
    await unfold(page, section);
    await field(page, toggle).check();
    await press(page.getByRole("group", { name: section }).last(), "Generate");
  }
  await fill(page, { "Receiver’s URL": "http://127.0.0.1:9/hook" });
  const secret = field(page, "Invite secret");
  assert.equal(await secret.getAttribute("type"), "text");
  await page.getByRole("button", { name: "Hide" }).first().click();
  assert.equal(await secret.getAttribute("type"), "password");
  const invite = await makeInvite(EVENT, "ann", { secret: await secret.inputValue() });

  await unfold(page, "Waiting page");
  await field(page, "Wording").selectOption("You’re in the queue");
  await press(page, "Change this line");
  await page.keyboard.type("Nearly there");
  await untilText(preview(page).locator("h1"), "Nearly there");
  await field(page, "Wording").selectOption("The queue is paused");
  await press(page, "Change this line");
  await field(page, "Differs by language").last().check();
  const language = field(page, "Language to add for “The queue is paused”");
  await language.selectOption("German");
  await press(page, "Add language");
  await page.keyboard.type("Pause");
  await language.selectOption("Another language…");
  await page.locator(".line").getByLabel("Language tag").fill("cy");
  await press(page, "Add language");
  await fill(page, { "Welsh for “The queue is paused”": "Saib" });
  await save(page);
  assert.deepEqual((await stored(sale)).page.strings, {
    "queued.heading": "Nearly there",
    "paused.heading": { de: "Pause", cy: "Saib" },
  });
  await sale.anteroom.visitor(EVENT).join({ invite });
});
