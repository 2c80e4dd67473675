// A newcomer's first minute: `make dev`, a browser, and the demo shop.

import assert from "node:assert/strict";
import { test } from "node:test";
import { localSecrets } from "../../../scripts/lib/secrets.js";
import { launchBrowser } from "../../support/browsers/browser.js";
import { API, Visitor, eventually, request } from "../../support/index.js";
import { startMake, temporaryFolder } from "../../support/programs/make.js";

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

  await page.getByRole("button", { name: "Check out" }).click();
  await page.getByRole("heading", { name: "Order 1 confirmed" }).waitFor();
  assert.equal((await page.reload()).status(), 200);
});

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
