// Visitors' pages behind a proxy that adds its own Content Security Policy to every answer.

import assert from "node:assert/strict";
import { test } from "node:test";
import { startProxy } from "../../e2e/command/proxy.js";
import { OTHER_BROWSERS, openBrowser } from "../../support/browsers/webdriver.js";
import { planTrap, trappingWorker } from "../../support/traps.js";
import { assertAccessible } from "../axe.js";
import { EVENT, openTab, startSale, untilOnOrigin, untilPosition, untilState } from "../sale.js";

const STRICT = "default-src 'self'";
const HEADER = "content-security-policy";
const BRAND = { page: { color: "#d6246e" } };

const POLICIES = {
  adds: (headers) => (headers[HEADER] = [headers[HEADER] ?? [], STRICT].flat()),
  "puts in place of Anteroom's": (headers) => (headers[HEADER] = STRICT),
};

async function behindProxy(t, sale, options, headers = POLICIES.adds) {
  const baseURL = await startProxy(t, sale.anteroom, { headers });
  return sale.newProfile({ baseURL, ...options });
}

const styleOf = (page, selector, name) =>
  page.$eval(selector, (element, name) => getComputedStyle(element).getPropertyValue(name), name);

async function assertStyled(page) {
  assert.equal(await styleOf(page, ".card", "border-top-left-radius"), "24px");
}

/** The paths of the files that a profile goes on to load. */
function filesOf(profile) {
  const paths = [];
  profile.on("request", (request) => {
    const isFile = ["script", "stylesheet"].includes(request.resourceType());
    if (isFile) paths.push(new URL(request.url()).pathname);
  });
  return paths;
}

for (const [does, headers] of Object.entries(POLICIES)) {
  test(`the waiting page keeps its look, and leads in, under a policy that a proxy ${does}`, async (t) => {
    const sale = await startSale(t, { ahead: 1, ...BRAND });
    const page = await openTab(await behindProxy(t, sale, {}, headers));
    await untilPosition(page, 2);
    await assertStyled(page);
    assert.equal(await styleOf(page, "#waiting", "--brand"), "#d6246e");
    assert.equal(await page.isVisible("#rejoin"), false);
    await assertAccessible(page);
    await sale.anteroom.admit(EVENT, { count: 2 });
    await untilOnOrigin(page);
  });
}

for (const name of OTHER_BROWSERS) {
  test(`the waiting page keeps its look in ${name}`, async (t) => {
    const tab = await openBrowser(t, name);
    const { anteroom } = await startSale(t);
    await tab.goto(`${await startProxy(t, anteroom, { headers: POLICIES.adds })}/tickets/a`);
    assert.equal(await tab.text("#position"), "1");
    // Only the styles hide this link, and WebDriver gives no text for what is hidden.
    assert.equal(await tab.text("#rejoin"), "");
  });
}

test("with that policy or without, the page loads its script and no other file", async (t) => {
  const sale = await startSale(t);
  for (const [profile, copies] of [
    [await sale.newProfile(), 0],
    [await behindProxy(t, sale), 1],
  ]) {
    const files = filesOf(profile);
    const page = await openTab(profile);
    assert.equal(await page.evaluate("document.adoptedStyleSheets.length"), copies);
    assert.deepEqual(files, ["/_anteroom/waiting.js"]);
  }
});

test("it keeps its look without scripts too", async (t) => {
  const sale = await startSale(t);
  await assertStyled(await openTab(await behindProxy(t, sale, { javaScriptEnabled: false })));
});

test("if its script does not load either, it can be read, and has a link to try again", async (t) => {
  const profile = await behindProxy(t, await startSale(t));
  await profile.route(/waiting\.js/, (route) => route.abort());
  const page = await openTab(profile);
  assert.equal((await page.locator(".ticket").boundingBox()).width, 72);
  const { y, height } = await page.locator("#position").boundingBox();
  assert.ok(y + height < page.viewportSize().height);
  assert.equal(await page.isVisible("#retry"), true);
});

test("the link to another device is offered without its QR code, which the policy blocks", async (t) => {
  const page = await openTab(await behindProxy(t, await startSale(t)));
  await page.click("#move summary");
  await page.locator("#move-link").waitFor();
  await page.locator("#move-code[src]").waitFor({ state: "attached" });
  await page.locator("#move-code").waitFor({ state: "hidden" });
});

test("a page that holds a form keeps its look, and sends the form", async (t) => {
  const sale = await startSale(t);
  sale.origin.on("/form", (_, response) =>
    response
      .writeHead(200, { "Content-Type": "text/html" })
      .end('<form method="post" action="/tickets/pay"><input name="seats" value="2"><button>Pay'),
  );
  const page = await openTab(await behindProxy(t, sale), "/form");
  await page.click("button");
  await untilState(page, "queued");
  await page.waitForLoadState();
  await assertStyled(page);
  await sale.anteroom.admit(EVENT, { count: 1 });
  await page.click("#send");
  await untilOnOrigin(page);
  assert.equal(sale.origin.seen("/tickets/pay")[0].method, "POST");
});

test("an operator's template keeps its inline styles", async (t) => {
  const template = `<!doctype html><script type="module" src="/_anteroom/waiting.js"></script>
<style media="print">h1 { display: none }</style>
<main id="waiting" data-event="{{ event }}" data-standing="{{ standingJson }}" data-strings="{{ strings }}">
<style>h1 { font-size: 50px }</style><h1 style="margin-top: 7px">Wait</h1></main>`;
  const page = await openTab(await behindProxy(t, await startSale(t, { page: { template } })));
  assert.equal(await styleOf(page, "h1", "font-size"), "50px");
  assert.equal(await styleOf(page, "h1", "margin-top"), "7px");
  assert.equal(await page.isVisible("h1"), true);
});

test("a notice keeps its look and its colour, and so does the page of a restart", async (t) => {
  const sale = await startSale(t, { ...BRAND, ratePerMinute: 6000, worker: trappingWorker() });
  sale.origin.on("/tickets/broken", (_, response) => response.destroy());
  const page = await openTab(await behindProxy(t, sale));
  await untilOnOrigin(page);
  await page.goto("/tickets/broken");
  await untilState(page, "notice");
  await assertStyled(page);
  assert.equal(await styleOf(page, "#waiting", "--brand"), "#d6246e");

  // The answer to a form stays, where any other would load again by itself. The browser's request for an icon
  // must not spring the trap first.
  await page.route("**/favicon.ico", (route) => route.abort());
  await page.goto("/about");
  await page.setContent('<form method="post" action="/about"><button>Send');
  await planTrap(sale.anteroom, { handler: "edge.fetch" });
  await page.click("button");
  await page.getByText("Your form wasn’t sent").waitFor();
  await page.waitForLoadState();
  await assertStyled(page);
});
