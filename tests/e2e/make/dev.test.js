// A newcomer's first minute: `make dev`, a browser, and the demo shop.

import assert from "node:assert/strict";
import { test } from "node:test";
import { localSecrets } from "../../../scripts/lib/secrets.js";
import { launchBrowser } from "../../support/browsers/browser.js";
import { API, Visitor, eventually, inSeconds, request } from "../../support/index.js";
import { startMake, temporaryFolder } from "../../support/programs/make.js";

const NAME = 'Zoë "<b>&amp;';

async function fillIn(page, name = NAME) {
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Email address").fill("zoe@example.com");
  await page.getByLabel("Number of tickets").selectOption("2");
}

async function checkOut(page, number = 1) {
  await page.getByRole("button", { name: "Check out" }).click();
  await page.getByRole("heading", { name: `Order ${number} confirmed` }).waitFor();
  assert.ok((await page.innerText("main")).includes(`${NAME} (zoe@example.com)`));
  await page.getByText("2 × ").waitFor();
}

/** The demo, an operator, and a way to open the checkout in a new browser. */
async function startDemo(t) {
  const STATE = await temporaryFolder(t);
  const { url } = await startMake(t, "dev", { STATE });
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const headers = { Authorization: `Bearer ${localSecrets(STATE).ADMIN_TOKEN}` };
  return {
    async admin(method, path, json) {
      const response = await request(url, `${API}/admin${path}`, { method, headers, json });
      assert.equal(response.status, 200, response.text);
      return response.json;
    },
    async openCheckout() {
      const page = await browser.newPage();
      await page.goto(`${url}/tickets/floor`);
      await page.getByRole("heading", { name: "Floor tickets" }).waitFor();
      return page;
    },
  };
}

test("a browser queues, watches its place fall, and lands on the page it asked for", async (t) => {
  const { url } = await startMake(t, "dev", { STATE: await temporaryFolder(t) });
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const page = await browser.newPage();

  await page.goto(url);
  await page.getByRole("button", { name: "Add a crowd" }).click();
  await page.getByText("simulated visitors are here").waitFor();

  const wanted = `${url}/tickets/balcony?x=1&x=2&y=%2B#seat`;
  assert.equal((await page.goto(wanted)).status(), 429);
  const position = async () => Number(await page.locator("#position").textContent());
  const first = await position();
  assert.ok(first > 1, `started at position ${first}`);
  await eventually(async () => (await position()) < first);

  await page.getByRole("heading", { name: "Balcony tickets" }).waitFor({ timeout: 120_000 });
  assert.equal(page.url(), wanted);

  await fillIn(page, " ");
  await page.getByRole("button", { name: "Check out" }).click();
  assert.match(await page.getByRole("alert").innerText(), /name/);
  await page.getByLabel("Name").fill(NAME);
  await checkOut(page);
  assert.equal((await page.reload()).status(), 200);
});

test("the shop sells to both events' visitors across a handover", async (t) => {
  const { admin, openCheckout } = await startDemo(t);
  const early = await openCheckout();
  await fillIn(early);
  const at = inSeconds(-1);
  await admin("PUT", "/events/next", {
    routes: ["/tickets/*"],
    ratePerMinute: 600,
    priority: 1,
    guardFrom: inSeconds(3600),
  });
  await admin("PATCH", "/events/demo", { guardUntil: at });
  await admin("PATCH", "/events/next", { guardFrom: at });
  await eventually(async () => (await admin("GET", "/guard?url=/tickets/floor")).event === "next");
  await checkOut(early);
  await eventually(async () => (await admin("GET", "/events/demo/stats")).active === 0);

  const late = await openCheckout();
  assert.equal((await admin("GET", "/events/next/stats")).active, 1);
  await fillIn(late);
  await checkOut(late, 2);
});

for (const [when, change] of [
  ["under a quiet atPeak event that guards the whole site", { queueing: "atPeak", routes: ["/*"] }],
  ["while its event is off", { state: "off" }],
]) {
  test(`the shop sells ${when}, and a form that is sent twice is one order`, async (t) => {
    const { admin, openCheckout } = await startDemo(t);
    await admin("PATCH", "/events/demo", change);
    const page = await openCheckout();
    await fillIn(page);
    const [order] = await Promise.all([
      page.waitForRequest((sent) => sent.method() === "POST" && sent.url().endsWith("/floor")),
      checkOut(page),
    ]);
    assert.equal((await admin("GET", "/events/demo/stats")).joined, 0);
    const repeat = await fetch(order.url(), { method: "POST", body: order.postData() });
    assert.equal(repeat.url, page.url());
  });
}

test("a restart keeps the developer's own event, and the shop takes its tokens", async (t) => {
  const STATE = await temporaryFolder(t);
  let dev = await startMake(t, "dev", { STATE });
  const headers = { Authorization: `Bearer ${localSecrets(STATE).ADMIN_TOKEN}` };
  const admin = (method, path, json) =>
    request(dev.url, `${API}/admin${path}`, { method, headers, json });
  await admin("PATCH", "/boards/league", { title: "Edited" });
  await admin("DELETE", "/events/demo");
  await admin("PUT", "/events/own", { routes: ["/tickets/*"], ratePerMinute: 60 });
  await dev.stop();

  dev = await startMake(t, "dev", { STATE });
  assert.equal((await admin("GET", "/boards/league")).json.title, "Edited");
  assert.match(
    (await new Visitor(dev.url, "own").navigate("/tickets/balcony")).text,
    /Balcony tickets/,
  );
});
