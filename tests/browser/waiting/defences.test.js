// Access codes and sweeps, as visitors and operators meet them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "../../support/index.js";
import { assertAccessible } from "../axe.js";
import { EVENT_VIEW, field, fill, press, startDashboard } from "../dashboard.js";
import {
  EVENT,
  named,
  openTab,
  startSale,
  untilOnOrigin,
  untilPosition,
  untilState,
} from "../sale.js";

const PHONE = { viewport: { width: 360, height: 740 } };
const PRESALE = { codes: { required: true } };

async function generate({ anteroom }) {
  return (await anteroom.admin("POST", `/events/${EVENT}/codes`, { json: { count: 1 } })).json
    .codes[0];
}

async function enterCode(page, code) {
  await field(page, "Access code").fill(code);
  await press(page, "Join the queue");
}

for (const javaScriptEnabled of [true, false]) {
  test(`the page asks for a code until it gets a good one, ${javaScriptEnabled ? "with" : "without"} scripts`, async (t) => {
    const sale = await startSale(t, PRESALE);
    const code = await generate(sale);
    const page = await sale.visit("/tickets/a?row=1", { javaScriptEnabled, ...PHONE });
    await untilState(page, "code", "code_required");
    await enterCode(page, "wrong");
    await untilState(page, "code", "invalid_code");
    if (javaScriptEnabled) await assertAccessible(page);
    await enterCode(page, code.toLowerCase().replaceAll("-", " "));
    await untilPosition(page, 1);

    const friend = await sale.visit();
    await enterCode(friend, code);
    await untilState(friend, "code", "code_used_up");
    await sale.anteroom.admit(EVENT, { count: 1 });
    await untilOnOrigin(page);
    assert.match(page.url(), /\/tickets\/a\?row=1$/);
  });
}

test("the element on another site takes a code, and a lost reply and a reload cost no use", async (t) => {
  const sale = await startSale(t, PRESALE);
  const [code, site] = [await generate(sale), named(sale.origin, "band.test")];
  await sale.anteroom.patch(EVENT, { allowedOrigins: [site] });
  sale.origin.on("/tour", (_, response) => {
    response.writeHead(200, { "Content-Type": "text/html" });
    response.end(`<!doctype html><html lang="en"><title>Tour</title><anteroom-queue event="${EVENT}"></anteroom-queue>
      <script type="module" src="${sale.anteroom.url}/_anteroom/embed.js"></script>`);
  });
  const page = await openTab(await sale.newProfile(), `${site}/tour`);
  await enterCode(page, "wrong");
  await untilState(page, "code", "invalid_code");

  await page.route("**/join", (route) =>
    route
      .fetch()
      .finally(() => route.abort())
      .catch(() => {}),
  );
  await enterCode(page, code);
  await eventually(async () => (await sale.anteroom.stats(EVENT)).joined === 1);
  await page.reload();
  await page.unrouteAll();
  await enterCode(page, code);
  await untilPosition(page, 1);
  assert.equal((await sale.anteroom.stats(EVENT)).joined, 1);
});

test("the dashboard imports, generates, finds, refunds and revokes codes", async (t) => {
  const { sale, page } = await startDashboard(t, EVENT_VIEW, { ...PRESALE, profile: PHONE });
  await page.getByText("Add codes").click();
  const file = {
    name: "codes.csv",
    mimeType: "text/csv",
    buffer: Buffer.from("Code;Uses\r\nFAN-1;3\r\n"),
  };
  await page.locator("#file").setInputFiles(file);
  await press(page, "Import");
  await press(page.getByRole("dialog"), "Import");
  await page.getByText("Codes: 1. Nobody joins").waitFor();
  await fill(page, { "How many to generate": "20" });
  await page.getByRole("button", { name: "Generate" }).dblclick();
  await page.getByText("Codes: 21.").waitFor();

  await sale.anteroom.request(`/_anteroom/v1/events/${EVENT}/join`, {
    method: "POST",
    json: { code: "FAN1" },
  });
  await fill(page, { "Caller’s code": "fan 1" });
  await press(page, "Find code");
  await page.getByText("Used 1 of 3 times.").waitFor();
  await press(page, "Give a use back");
  await page.getByText("Used 0 of 3 times.").waitFor();
  await assertAccessible(page);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  await press(page, "Revoke code");
  await press(page.getByRole("dialog"), "Revoke");
  await page.getByText("Revoked. Times used: 0.").waitFor();
});

test("the dashboard sweeps a network after saying how many that ends, and its visitors are told what to do", async (t) => {
  const { sale, page } = await startDashboard(t, EVENT_VIEW);
  const visitor = await sale.visit("/tickets/a", {
    extraHTTPHeaders: { "CF-Connecting-IP": "192.0.2.1" },
  });
  await untilPosition(visitor, 1);
  await press(page, "Sweep 192.0.2.0/24");
  assert.match(await page.getByRole("dialog").innerText(), /up to 1 ticket/);
  await press(page.getByRole("dialog"), "Sweep");
  await untilState(visitor, "expired", "blocked");
  assert.match(await visitor.innerText("#detail"), /VPN/);

  await page.getByText("swept 192.0.2.0/24").waitFor();
  await press(page, "Lift 192.0.2.0/24");
  await page.getByRole("button", { name: "Sweep 192.0.2.0/24" }).waitFor();
  await untilState(visitor, "queued");
  assert.equal((await sale.anteroom.stats(EVENT)).joined, 1);
});
