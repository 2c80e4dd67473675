// The shop's pages share the dashboard's host, and can neither read nor use the operator's token.

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "../support/index.js";
import { DASHBOARD, EVENT_VIEW, follow, press, signIn, startDashboard } from "./dashboard.js";
import { startSale } from "./sale.js";

const signedIn = (page) => page.getByRole("button", { name: "Sign out" }).waitFor();
const signedOut = (page) => page.getByRole("button", { name: "Sign in" }).waitFor();

test("the shop finds no token in the tab, and the operator can go back and reload", async (t) => {
  const { sale, page } = await startDashboard(t, EVENT_VIEW);
  await follow(page, "Log");
  await page.goto("/about");
  const found = await page.evaluate(async () => ({
    stored: [{ ...sessionStorage }, { ...localStorage }, document.cookie, window.name],
    states: [history.state, ...window.navigation.entries().map((it) => it.getState())].filter(
      Boolean,
    ),
    status: (await fetch("/_anteroom/v1/admin/me")).status,
  }));
  assert.ok(!JSON.stringify(found).includes(sale.anteroom.env.ADMIN_TOKEN));
  assert.deepEqual([found.states, found.status], [[], 401]);

  await page.goBack();
  await signedIn(page);
  await page.reload();
  await signedIn(page);

  await press(page, "Sign out");
  await page.goBack();
  await page.reload();
  await signedOut(page);
});

test("a shop's page that has opened the dashboard cannot reach into it", async (t) => {
  const shop = await (await startSale(t)).visit("/about");
  const [opened] = await Promise.all([
    shop.context().waitForEvent("page"),
    shop.evaluate((url) => void (window.opened = window.open(url)), DASHBOARD),
  ]);
  await signedOut(opened);
  assert.equal(await shop.evaluate(() => window.opened.closed), true);
});

test("a shop's service worker sees none of the operator's requests", async (t) => {
  const sale = await startSale(t);
  const worker = `
    addEventListener("activate", (event) => event.waitUntil(clients.claim()));
    addEventListener("fetch", (event) => event.waitUntil(
      caches.open("seen").then((cache) => cache.put(event.request.url, new Response()))));`;
  sale.origin.on("/sw.js", (_, response) =>
    response.writeHead(200, { "Content-Type": "text/javascript" }).end(worker),
  );
  const page = await sale.visit("/about");
  await page.evaluate(() => navigator.serviceWorker.register("/sw.js").then(() => {}));
  await eventually(() => page.evaluate(() => navigator.serviceWorker.controller !== null));

  await page.goto(DASHBOARD);
  await signIn(page, sale.anteroom.env.ADMIN_TOKEN);
  await signedIn(page);
  const seen = await page.evaluate(async () =>
    (await (await caches.open("seen")).keys()).map((it) => it.url),
  );
  assert.match(seen.join(), /dashboard\.js/);
  assert.doesNotMatch(seen.join(), /v1\/admin/);
});
