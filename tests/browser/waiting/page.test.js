// The waiting page as a document: what it loads, what it weighs, and what it does with text.

import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { assertAccessible } from "../axe.js";
import { EVENT, startSale, untilState } from "../sale.js";

test("the page loads under 30 kB compressed, all from its own site, with no error", async (t) => {
  const sale = await startSale(t);
  const page = await (await sale.newProfile()).newPage();
  const requests = [];
  const errors = [];
  page.on("request", (request) => requests.push(request));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (line) => /Security Policy/.test(line.text()) && errors.push(line.text()));
  const heard = page
    .waitForEvent("websocket")
    .then((socket) => socket.waitForEvent("framereceived"));
  await page.goto("/tickets/a");
  await heard;

  let bytes = 0;
  for (const request of requests.filter((each) => each.resourceType() !== "fetch")) {
    bytes += gzipSync(await (await request.response()).body()).length;
  }
  assert.ok(bytes < 30_000, `${bytes} bytes`);
  const sites = new Set(requests.map((request) => new URL(request.url()).origin));
  assert.deepEqual([...sites], [sale.anteroom.url]);
  assert.deepEqual(errors, []);
});

test("the page fits a small phone and is accessible", async (t) => {
  const sale = await startSale(t, { title: "W".repeat(60), message: "One ticket each." });
  const page = await sale.visit("/tickets/a", { viewport: { width: 320, height: 568 } });
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 320);
  await assertAccessible(page);
});

test("markup in a title or message stays text, as served and as updated", async (t) => {
  const markup = `"'></title><img src=x><b>{position} &amp;</b>`;
  const sale = await startSale(t, { title: markup, message: markup });
  const served = await sale.visit("/tickets/a", { javaScriptEnabled: false });
  assert.equal(await served.innerText("#title"), markup);
  assert.equal(await served.innerText("#message"), markup);
  assert.equal(await served.locator("img, b").count(), 0);

  const page = await sale.visit();
  await sale.anteroom.patch(EVENT, { state: "paused", message: `<b>New</b> ${markup}` });
  await untilState(page, "paused");
  assert.equal(await page.innerText("#message"), `<b>New</b> ${markup}`);
  assert.equal(await page.title(), `The queue is paused · ${markup}`);
  assert.equal(await page.locator('img[src="x"], b').count(), 0);
});
