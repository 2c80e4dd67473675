// A team at the dashboard: roles, the support desk, many events, boards and the report.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import jsQR from "jsqr";
import { eventually } from "../../support/index.js";
import { addColleague } from "../../support/team.js";
import { assertAccessible } from "../axe.js";
import {
  EVENT_VIEW,
  chooseFile,
  field,
  fill,
  follow,
  openDashboard,
  press,
  save,
  startDashboard,
  untilText,
} from "../dashboard.js";
import { EVENT, openTab, startSale, untilOnOrigin, untilPosition, untilState } from "../sale.js";

const PHONE = { viewport: { width: 360, height: 740 } };

async function assertFitsPhone(page) {
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  await assertAccessible(page);
}

const buttons = (page) => page.getByRole("button").allTextContents();

test("on phones, support finds a caller by their reference, gets them in, and ends their session", async (t) => {
  const { sale, page: admin } = await startDashboard(t, "#/tokens", { ahead: 3, profile: PHONE });
  await sale.anteroom.createEvent("other", {});
  await fill(admin, { Name: "Desk 1" });
  await press(admin, "Make token");
  const token = await field(admin, "Token of Desk 1").inputValue();
  await assertFitsPhone(admin);

  const caller = await sale.visit("/tickets/a", PHONE);
  const reference = await caller.textContent("#reference");
  const desk = await openDashboard(t, sale, "", { token, ...PHONE });
  await fill(desk, { "Caller’s reference": "123" });
  await press(desk, "Look up");
  await untilText(desk.getByRole("alert"), /Check the digits/);
  await fill(desk, { "Caller’s reference": reference.replaceAll("-", " ") });
  await press(desk, "Look up");
  await desk.getByText("at position 4").waitFor();
  await fill(desk, { "Page that the pass leads to": "/tickets/a" });
  await desk.getByRole("button", { name: "Issue a pass" }).dblclick();
  const url = await field(desk, "Link of the pass").inputValue();
  await assertFitsPhone(desk);

  await caller.goto(url);
  await assertFitsPhone(caller);
  await press(caller, "Use my pass");
  await untilPosition(caller, 1);
  assert.equal(await caller.textContent("#reference"), reference);
  await sale.anteroom.admit(EVENT, { count: 1 });
  await untilOnOrigin(caller);
  assert.equal(new URL(caller.url()).pathname, "/tickets/a");

  await press(desk, "Look up");
  await press(desk, "End session");
  await press(desk.getByRole("dialog"), "End session");
  await desk.getByText("Their visit is over.").waitFor();
  await follow(admin, "Log");
  await admin.getByText("Desk 1 ended the session").waitFor();
  assert.equal(await admin.getByText("Desk 1 issued a pass").count(), 1);
  await assertFitsPhone(admin);

  await follow(admin, "Tokens");
  await press(admin, "Revoke");
  await press(admin.getByRole("dialog"), "Revoke");
  await admin.getByText("None yet").waitFor();
  // The desk learns of it at its next poll.
  await desk.getByText("no longer accepted").waitFor();
});

test("a visitor scans a code, and moves to another browser with the same place", async (t) => {
  const sale = await startSale(t, { ahead: 2 });
  const laptop = await sale.visit("/tickets/a?seat=7", PHONE);
  await laptop.getByText("Continue on another device").click();
  const pixels = await laptop
    .getByAltText("QR code of the link")
    .and(laptop.locator(":visible"))
    .evaluate(async (image) => {
      await image.decode();
      const canvas = new OffscreenCanvas(300, 300).getContext("2d");
      canvas.drawImage(image, 0, 0, 300, 300);
      return [...canvas.getImageData(0, 0, 300, 300).data];
    });
  const url = jsQR(Uint8ClampedArray.from(pixels), 300, 300).data;
  assert.equal(url, await laptop.inputValue("#move-link"));
  await assertFitsPhone(laptop);

  const phone = await openTab(await sale.newProfile(PHONE), url);
  await press(phone, "Move my place here");
  await untilPosition(phone, 3);
  await untilState(laptop, "expired", "moved");
  await sale.admitOthers(2);
  await sale.anteroom.admit(EVENT, { count: 1 });
  await untilOnOrigin(phone);
  assert.equal(phone.url(), `${sale.anteroom.url}/tickets/a?seat=7`);
});

test("a reader is shown no control, and support only its own", async (t) => {
  const sale = await startSale(t);
  for (const [role, own, forCodes] of [
    ["reader", [], []],
    ["support", ["Look up"], ["Find code"]],
  ]) {
    const { token } = await addColleague(sale.anteroom, { name: role, role, events: [EVENT] });
    const page = await openDashboard(t, sale, EVENT_VIEW, { token });
    assert.deepEqual(await buttons(page), ["Sign out", ...own, "Download CSV", ...forCodes]);
    assert.deepEqual(await page.getByRole("navigation").getByRole("link").allTextContents(), [
      "Events",
      "Log",
    ]);
    await follow(page, "Settings");
    assert.equal(await field(page, "Visitors per minute").isDisabled(), true);
    await follow(page, "Events");
    await page.getByRole("searchbox").waitFor();
    assert.deepEqual(await buttons(page), ["Sign out", ...own]);
  }
});

test("forty events are in natural order with live counts, and can be searched, paused and copied", async (t) => {
  const { sale, page } = await startDashboard(t, "#/log");
  const ids = Array.from({ length: 40 }, (_, index) => `night-${index + 1}`);
  for (const id of ids)
    await sale.anteroom.createEvent(id, {
      ratePerMinute: 0,
      maxActive: 7,
      poll: { minMs: 100_000, maxMs: 120_000 },
    });
  await sale.anteroom.queue("night-40", 2);
  await follow(page, "Events");
  const titles = () => page.locator(".events h2").allTextContents();
  await eventually(async () => assert.deepEqual(await titles(), [...ids, EVENT]));

  await fill(page, { Search: "night-4" });
  assert.deepEqual(await titles(), ["night-4", "night-40"]);
  await page.getByText("2 waiting").waitFor();
  await press(page, "Pause all");
  await press(page.getByRole("dialog"), "Pause");
  await page.getByText("2 events paused").waitFor();
  const { events } = (await sale.anteroom.admin("GET", "/events")).json;
  assert.deepEqual(
    events.filter(({ state }) => state === "paused").map(({ id }) => id),
    ["night-4", "night-40"],
  );

  await follow(page, "night-4");
  await follow(page, "Copy");
  await fill(page, { "Event id": "night-41" });
  await press(page, "Create event");
  await save(page, "Save anyway");
  const [original, copy] = await Promise.all(
    [4, 41].map((n) => sale.anteroom.admin("GET", `/events/night-${n}`)),
  );
  assert.deepEqual(copy.json, { ...original.json, id: "night-41" });
});

test("a board is made, filled, searched and exported", async (t) => {
  const { page } = await startDashboard(t, "#/boards", { profile: PHONE });
  await follow(page, "New board");
  await fill(page, { "Board id": "club" });
  await press(page, "Create board");
  await chooseFile(page, "member,score\nm1,lots\n");
  await untilText(page.getByRole("alert"), /^row 2: score/);
  await chooseFile(page, "member,name,score\nm1,<b>Otters</b>,5\nm2,,9\n");
  await press(page.getByRole("dialog"), "Import");
  await page.getByText("club · 2 members").waitFor();
  await fill(page, { "Member’s id": "m1" });
  await press(page, "Look up");
  await page.getByText("<b>Otters</b> has rank 2").waitFor();
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Export")]);
  assert.match(await readFile(await download.path(), "utf8"), /^\ufeffrank,.*1,m2,,9/s);
  await assertFitsPhone(page);

  await press(page.getByRole("region", { name: "Rows" }), "Remove m2");
  await press(page.getByRole("dialog"), "Remove");
  await page.getByText("club · 1 member · 0 viewers").waitFor();
  await untilText(page.locator("tbody"), "1<b>Otters</b>m15Remove");
});

test("the report says which figures are estimates, and prints without the controls", async (t) => {
  const { sale, page } = await startDashboard(t, EVENT_VIEW, { ahead: 2, profile: PHONE });
  await sale.admitOthers(1);
  await sale.anteroom.patch(EVENT, { maxActive: 5 });
  await follow(page, "Report");
  await untilText(page.getByRole("table", { name: "Visitors" }), /Joined2Went in1Gave up \*0/);
  await page.getByText("Most inside at once: No limit → 5").waitFor();
  await assertFitsPhone(page);
  await page.emulateMedia({ media: "print" });
  assert.deepEqual(await buttons(page), []);
});
