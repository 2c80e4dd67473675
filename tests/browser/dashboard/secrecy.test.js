// The shop's pages share the dashboard's host, and can neither read nor use the operator's token.

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "../../support/index.js";
import { OTHER_BROWSERS, openBrowser } from "../../support/browsers/webdriver.js";
import { DASHBOARD, EVENT_VIEW, follow, press, signIn, startDashboard } from "../dashboard.js";
import { startSale } from "../sale.js";

const signedIn = (page) => page.getByRole("button", { name: "Sign out" }).waitFor();
const signedOut = (page) => page.getByRole("button", { name: "Sign in" }).waitFor();

test("the shop finds no token in the tab, though a reload does until the operator signs out", async (t) => {
  const { sale, page } = await startDashboard(t, EVENT_VIEW);
  await follow(page, "Tokens");
  await page.getByRole("heading", { name: "New token" }).waitFor();
  await page.reload();
  await signedIn(page);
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

  await page.goto(DASHBOARD);
  await signIn(page, sale.anteroom.env.ADMIN_TOKEN);
  await follow(page, "Tokens");
  await press(page, "Sign out");
  await page.goBack();
  await page.reload();
  await signedOut(page);
});

/** A shop's page that opens the dashboard, and says whether it has been cut off from it. */
function serveOpener({ origin }) {
  const html = `<button id="open" onclick="const it = window.open('${DASHBOARD}');
    setInterval(() => (state.textContent = it.closed ? 'cut off' : 'in reach'), 50)">Open</button><p id="state">`;
  const headers = { "Content-Type": "text/html", "Cross-Origin-Opener-Policy": "same-origin" };
  origin.on("/opener", (_, response) => response.writeHead(200, headers).end(html));
}

test("a shop's page that has opened the dashboard cannot reach into it", async (t) => {
  const sale = await startSale(t);
  serveOpener(sale);
  const shop = await sale.visit("/opener");
  await press(shop, "Open");
  await shop.getByText("cut off").waitFor();
});

const untilText = (tab, selector, text) =>
  eventually(async () => assert.equal(await tab.text(selector), text));

for (const name of OTHER_BROWSERS) {
  test(`nor can it in ${name}`, async (t) => {
    const [tab, sale] = [await openBrowser(t, name), await startSale(t)];
    serveOpener(sale);
    await tab.goto(`${sale.anteroom.url}/opener`);
    await tab.click("#open");
    await untilText(tab, "#state", "cut off");
  });
}

test("Firefox, which is kept apart in another way, keeps the sign-in over a reload", async (t) => {
  const [tab, { anteroom }] = [await openBrowser(t, "Firefox"), await startSale(t)];
  await tab.goto(anteroom.url + DASHBOARD);
  await tab.type("#token", anteroom.env.ADMIN_TOKEN);
  await tab.click(".sign-in button");
  await untilText(tab, "h1", "Events");
  await tab.reload();
  await untilText(tab, "h1", "Events");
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
