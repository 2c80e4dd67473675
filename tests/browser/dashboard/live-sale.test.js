// The dashboard while the stock and a colleague's edits keep changing.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createBoard, eventually, INVITE_SECRET, inSeconds } from "../../support/index.js";
import { accept, newWebhookSecret, refuse, startReceiver } from "../../support/shop/receiver.js";
import { addColleague, auditLog } from "../../support/team.js";
import {
  EDITOR,
  EVENT_VIEW,
  chooseFile,
  field,
  fill,
  follow,
  openDashboard,
  press,
  refreshOften,
  save,
  signIn,
  startBusyDashboard,
  stored,
  unfold,
  untilText,
} from "../dashboard.js";
import { EVENT } from "../sale.js";

const toast = (page) => page.locator("#toast");
const dialog = (page) => page.getByRole("dialog");

test("no refresh changes a field that is selected, half typed or left for another, and the toast has the value", async (t) => {
  const { sale, page } = await startBusyDashboard(t, EVENT_VIEW);
  const stock = field(page, "Stock");
  await stock.click({ clickCount: 3 });
  await refreshOften(page);
  await page.keyboard.type("5");
  await refreshOften(page);
  await page.keyboard.type("0");
  const typed = {
    "Visitors per minute": "7",
    "Most inside at once": "8",
    "Message to visitors": "Soon",
  };
  await fill(page, typed);
  await sale.anteroom.patch(EVENT, { ratePerMinute: 1, maxActive: 2, message: "Theirs" });
  await refreshOften(page);
  for (const [label, text] of Object.entries(typed))
    assert.equal(await field(page, label).inputValue(), text);

  await press(page, "Set stock");
  await untilText(toast(page), "Stock: 50");
  assert.equal((await stored(sale)).stock, 50);
  await sale.anteroom.patch(EVENT, { stock: 49 });
  await eventually(async () => (await stock.inputValue()) === "49");

  const rate = page.locator("form", { has: field(page, "Visitors per minute") });
  await rate.getByText("Now 1").waitFor();
  await press(rate, "Undo");
  assert.equal(await field(page, "Visitors per minute").inputValue(), "1");
});

test("settings save at once, with a stock among them", async (t) => {
  const { sale, page } = await startBusyDashboard(t, EDITOR);
  await fill(page, { Title: "Spring", Stock: 500 });
  await eventually(async () => (await stored(sale)).lateSeconds > 603);
  await save(page);
  const { title, stock, lateSeconds } = await stored(sale);
  assert.deepEqual([title, stock, lateSeconds > 603], ["Spring", 500, true]);
});

test("after a clash, the first value can be saved again, and a save of nothing says so", async (t) => {
  const { sale, page } = await startBusyDashboard(t, EDITOR, { ratePerMinute: 60 });
  await sale.anteroom.patch(EVENT, { ratePerMinute: 30 });
  await fill(page, { "Visitors per minute": 90 });
  await press(page, "Save changes");
  await page.getByText("Someone else has changed this to 30").waitFor();
  await fill(page, { "Visitors per minute": 60 });
  await save(page);
  assert.equal((await stored(sale)).ratePerMinute, 60);

  await follow(page, "Settings");
  await save(page);
  await untilText(toast(page), /nothing was saved/);
});

test("Pause does not reopen a sale that a colleague has just closed", async (t) => {
  const { sale, page } = await startBusyDashboard(t, EVENT_VIEW);
  await page.route(`**/events/${EVENT}`, async (route) => {
    if (route.request().method() === "PATCH") await sale.anteroom.patch(EVENT, { state: "closed" });
    await route.continue();
  });
  await press(page, "Pause");
  await untilText(page.getByRole("alert"), /Someone else has just set it to “Closed”/);
  assert.equal((await stored(sale)).state, "closed");
  await untilText(page.locator("#flow"), "Nobody is getting in, because it is closed.");
});

test("a change that the Room has yet to confirm is not said to be in force", async (t) => {
  const { page } = await startBusyDashboard(t, EVENT_VIEW);
  await page.route(`**/events/${EVENT}`, async (route) => {
    if (route.request().method() !== "PATCH") return route.continue();
    await route.fulfill({ response: await route.fetch(), status: 202 });
  });
  await press(page, "Pause");
  await untilText(toast(page), /not in force yet/);
});

test("edits outlast the token that they were begun with", async (t) => {
  const { sale } = await startBusyDashboard(t);
  const { token } = await addColleague(sale.anteroom, { name: "Ana", role: "operator" });
  const page = await openDashboard(t, sale, EDITOR, { token });
  await fill(page, { Title: "Half an hour's work" });
  await sale.anteroom.admin("DELETE", "/tokens/Ana");
  await press(page, "Save changes");
  await page.getByText("no longer accepted").waitFor();
  await page.getByText("Your edits are kept").waitFor();
  await signIn(page, sale.anteroom.env.ADMIN_TOKEN);
  await save(page);
  assert.equal((await stored(sale)).title, "Half an hour's work");
});

test("the page says why nobody gets in, has the cap beside the count, and notices a deletion", async (t) => {
  const { sale, page } = await startBusyDashboard(t, EVENT_VIEW, { maxActive: 1, ahead: 2 });
  await untilText(page.locator("#flow"), /because its rate is 0/);
  await sale.admitOthers(1);
  await untilText(page.locator("#flow"), /its cap of 1 is full/);
  await untilText(page.locator(".tiles .card", { hasText: "Active" }), "Active1of 1");
  await sale.anteroom.admin("DELETE", `/events/${EVENT}`);
  await untilText(page.locator("h1"), "This is not here any more");
});

test("a double click sends one test, however quick the answer", async (t) => {
  const { webhook } = await startReceiver(t);
  const { sale, page } = await startBusyDashboard(t, EVENT_VIEW, { webhook });
  const button = page.getByRole("button", { name: "Send a test" });
  await button.click();
  await untilText(toast(page), "Queued for sending");
  await button.hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await refreshOften(page);
  assert.equal(
    (await auditLog(sale.anteroom)).filter(({ action }) => action === "testDelivery").length,
    1,
  );
});

test("a 410 shows as a webhook that is off, and one button sends what was held", async (t) => {
  const receiver = await startReceiver(t);
  const { sale, page } = await startBusyDashboard(t, EVENT_VIEW, { webhook: receiver.webhook });
  const panel = page.locator(".card", { has: page.locator(".deliveries") });
  receiver.answer = refuse(410);
  await press(page, "Send a test");
  await untilText(panel, /Switched off since .* answered 410.*webhook\.test.*HTTP 410.*held/s);

  receiver.answer = accept;
  await sale.anteroom.patch(EVENT, { webhook: { secret: newWebhookSecret() } });
  await press(page, "Resume deliveries");
  await untilText(panel, /The old secret signs too, until .*webhook\.test.*delivered/s);
  assert.doesNotMatch(await panel.innerText(), /Switched off|Resume/);
});

test("the log and errors use the words of the form", async (t) => {
  const routes = Array.from({ length: 20 }, (_, index) => `/tickets/night-${index}/*`);
  const { sale, page } = await startBusyDashboard(t, EVENT_VIEW, { routes });
  await unfold(page, "Turn away an address or a network");
  await fill(page, { Network: "nonsense" });
  await press(page, "Sweep it");
  await untilText(page.getByRole("alert"), /^“Network”: must be an address/);
  await fill(page, { Network: "203.0.113.9" });
  await press(page, "Sweep it");
  await untilText(dialog(page).locator("h2"), "Sweep 203.0.113.0/24?");
  await press(dialog(page), "Cancel");

  const strings = { "queued.heading": { de: "Gleich" } };
  const changes = {
    routes: [...routes.slice(1), "/encore"],
    page: { strings },
    invites: { secret: INVITE_SECRET },
  };
  await sale.anteroom.patch(EVENT, changes);
  await follow(page, "Whole log");
  const entry = page.locator("li", { hasText: "Guarded routes" });
  await page.getByRole("heading", { name: "Audit log" }).waitFor();
  assert.deepEqual(await entry.locator("p.hint").allTextContents(), [
    "Invite secret: set",
    "Wording in German of “You’re in the queue”: the page’s own → Gleich",
    "Guarded routes: added /encore; removed /tickets/night-0/*",
  ]);
});

test("an import shows what it has understood first, and its advice can be followed here", async (t) => {
  const { sale, page } = await startBusyDashboard(t, EVENT_VIEW, { codes: { required: true } });
  const total = async () =>
    (await sale.anteroom.admin("GET", `/events/${EVENT}/codes/stats`)).json.total;
  await press(page, "Go to the codes");
  await chooseFile(
    page,
    Buffer.from("Code;Max uses;Valid until\nCAFÉ;500;May\nVIP;0;May\n", "latin1"),
  );
  await untilText(
    page.getByRole("alert"),
    /row 2 cannot be read. In Excel, save the file as “CSV UTF-8”/,
  );
  await page.getByLabel("Charset of the file").selectOption("windows-1252");
  await press(page, "Import");
  await untilText(
    dialog(page),
    /1 new, 1 revoked.*“Max uses” as the uses.*not read.*“Valid until”.*unlimited.*2CAFÉ500/,
  );
  assert.equal(await total(), 0);
  await press(dialog(page), "Import");
  await untilText(toast(page), "Imported 2 codes: 1 new, 1 revoked, as the file gives 0 uses");
  await page.getByText("has none yet").waitFor({ state: "hidden" });

  await fill(page, { "Caller’s code": "vip" });
  await press(page, "Find code");
  await press(page, "Restore code");
  await page.getByText("Used 0 of 1 time.").waitFor();
  await fill(page, { "Uses in all": 40 });
  await press(page, "Set uses");
  await page.getByText("Used 0 of 40 times.").waitFor();
});

test("a board that is imported after an event has copied it says so, and offers a new copy", async (t) => {
  const { sale, page } = await startBusyDashboard(t);
  await (await createBoard(sale.anteroom, "club")).write({ member: "ann", set: 1 });
  const ranked = {
    order: "ranked",
    board: "club",
    opensAt: inSeconds(3600),
    invites: { secret: INVITE_SECRET },
  };
  await sale.anteroom.createEvent("fans", { routes: ["/fans/*"], ...ranked });
  await follow(page, "Boards");
  await follow(page, "club");
  await chooseFile(page, "member,score\nbob,2\n");
  await press(dialog(page), "Import");
  await page.getByText("The event fans copied the ranks before").waitFor();

  await follow(page, "Events");
  await follow(page, "fans");
  await page.getByText("The board club has changed since").waitFor();
  await press(page, "Take a new copy");
  await press(dialog(page), "Reset and copy");
  await page.getByText("The board club has changed since").waitFor({ state: "hidden" });
  assert.equal((await sale.anteroom.stats("fans")).ranked, 2);
});

test("each likely slip gets a warning before it is saved", async (t) => {
  const { sale, page } = await startBusyDashboard(t, EDITOR);
  async function assertWarned(verb, warning) {
    await press(page, verb);
    await untilText(dialog(page), warning);
    await press(dialog(page), "Cancel");
  }
  const leaveFor = async (link) => {
    await follow(page, link);
    await press(dialog(page), "Leave");
    await page.getByRole("heading", { name: link, exact: true }).waitFor();
  };
  await unfold(page, "Waiting page");
  await fill(page, { Logo: "/tickets/logo.png" });
  await assertWarned("Save changes", /logo.*is on a guarded route/);

  await leaveFor("Events");
  await follow(page, "New event");
  await fill(page, { Title: "Summer", "Visitors per minute": 60 });
  await assertWarned("Create event", /guards no page/);

  await leaveFor("Boards");
  await follow(page, "New board");
  await fill(page, { "Board id": "club", Ends: "2020-01-31T12:00" });
  await assertWarned("Create board", /31 Jan 2020.*has passed/);

  await leaveFor("Tokens");
  await fill(page, { Name: "Desk", "Ids of its events": `${EVENT}, sumer` });
  await assertWarned("Make token", /^Save all the same\?There is no event with the id sumer/);
  assert.deepEqual(
    (await auditLog(sale.anteroom)).filter(({ action }) => action !== "patch").length,
    1,
  );
});
