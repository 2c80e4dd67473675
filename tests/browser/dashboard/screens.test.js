// Every screen fits a phone, and axe finds nothing on it, light or dark. With SCREENSHOTS set to a folder, it saves each.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { INVITE_SECRET, createBoard, inSeconds } from "../../support/index.js";
import { startAccess } from "../../support/shop/access.js";
import { startReceiver } from "../../support/shop/receiver.js";
import { addColleague } from "../../support/team.js";
import { assertAccessible } from "../axe.js";
import { DASHBOARD, EDITOR, EVENT_VIEW, chooseFile, press, startDashboard } from "../dashboard.js";
import { EVENT } from "../sale.js";

const WIDTH = Number(process.env.SCREENSHOT_WIDTH ?? 360);

async function start(t) {
  const [{ webhook }, { env }] = [await startReceiver(t), await startAccess(t)];
  const settings = {
    title: "Spring tour presale",
    maxActive: 2000,
    stock: 48_000,
    webhook,
    invites: { secret: INVITE_SECRET },
    page: { strings: { "queued.heading": "Nearly there", "paused.heading": { de: "Pause" } } },
  };
  const profile = { viewport: { width: WIDTH, height: 740 } };
  const { sale, page } = await startDashboard(t, "", { ahead: 3, env, profile, ...settings });
  const { anteroom } = sale;
  await anteroom.patch(EVENT, { codes: { required: true } });
  await anteroom.admin("POST", `/events/${EVENT}/sweeps`, {
    json: { network: "2001:db8:1234::/48" },
  });
  await anteroom.admin("PUT", "/pools/tour", { json: { ratePerMinute: 600, maxActive: 500 } });
  await anteroom.admin("PUT", "/staff/ana.longname@example.com", { json: { role: "support" } });
  await addColleague(anteroom, { name: "Box office", role: "support", events: [EVENT] });
  const board = await createBoard(anteroom, "club");
  await board.write({ member: "maria@example.eu", name: "Maria", set: 1200 });
  const ranked = {
    order: "ranked",
    board: "club",
    opensAt: inSeconds(3600),
    invites: settings.invites,
  };
  await anteroom.createEvent("fans", { routes: ["/fans/*"], pool: "tour", ...ranked });
  await board.write({ member: "m2", set: 7 });

  async function check(name) {
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), WIDTH, name);
    await assertAccessible(page, { strictly: true }).catch((error) =>
      assert.fail(`${name}: ${error.actual}`),
    );
    const folder = process.env.SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${name}.png`), fullPage: true });
  }
  async function visit(name, fragment, lastToLoad) {
    await page.goto(DASHBOARD + fragment);
    await page.getByText(lastToLoad).first().waitFor();
    await check(name);
  }
  return { page, check, visit };
}

test("the screens of a sale", async (t) => {
  const { page, check, visit } = await start(t);
  await visit("events", "#/", "3 waiting");
  await visit("report", `${EVENT_VIEW}/report`, "Timeline");
  await visit("log", "#/log", "Audit log");
  await visit("pools", "#/pools", "New pool");
  await visit("pool", "#/pools/tour", "Pre-queue");
  await visit("boards", "#/boards", "New board");
  await visit("board", "#/boards/club", "copied the ranks");
  await visit("event", EVENT_VIEW, "has none yet");
  const network = await page.locator(".network strong").boundingBox();
  assert.ok(network.height < 30, "a swept network is on one line");
  await press(page, "Go to the codes");
  await chooseFile(page, "Promo code,Max uses,Valid until\nFANS-2027,500,May\nVIP,0,\n");
  await page.getByRole("dialog").waitFor();
  await check("import");
});

test("the screens of settings and of the team", async (t) => {
  const { page, check, visit } = await start(t);
  await visit("staff", "#/staff", "ana.longname");
  await visit("tokens", "#/tokens", "Box office");
  await visit("privacy", "#/privacy", "Erase a member");
  await visit("new-pool", "#/new-pool", "Create pool");
  await visit("new-board", "#/new-board", "Create board");
  await visit("copy", `${EVENT_VIEW}/copy`, "Copy of");
  await visit("settings", EDITOR, "Save changes");
  await page
    .locator("details")
    .evaluateAll((all) => all.forEach((details) => (details.open = true)));
  await check("settings-unfolded");
  await visit("new", "#/new", "What are you setting up?");
  for (const [index, plan] of (await page.getByRole("radio").all()).entries()) {
    await plan.check();
    await check(`plan-${index}`);
  }
  await press(page, "Create event");
  await page.getByText("Not saved").waitFor();
  await check("errors");
  await visit("gone", "#/events/gone", "not here any more");
  await press(page, "Sign out");
  await check("sign-in");
});
