// Remakes the manual's pictures in docs/pictures, by running a presale on the built Worker and photographing its pages.
// Run it with: scripts/with.sh node chromium -- node scripts/screenshots.js

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { SignJWT } from "jose";
import { launchBrowser } from "../tests/support/browsers/browser.js";
import { ROOT } from "./lib/project.js";
import { newSecrets } from "./lib/secrets.js";
import { startWorkerd } from "./lib/workerd.js";

/** @import { Locator, Page } from "playwright-core" */

/** The pictures ship in the package. */
const MAX_BYTES = 60_000;

/** The pixels of background around a cropped picture. */
const MARGIN = 8;

const EVENT = "summer";
const SETTINGS = {
  title: "Summer Festival presale",
  routes: ["/tickets/*"],
  ratePerMinute: 120,
  burst: 200,
  maxActive: 900,
  stock: 5000,
  codes: { required: true },
  // Frequent polls make the progress bar move within the script's minute.
  poll: { maxMs: 15_000 },
};

/** The crowd shares one code, and the caller has another, with a single use. */
const [CROWD_CODE, CALLER_CODE] = ["FANCLUB", "K7QM-4XTD"];
const [AHEAD_OF_CALLER, BEHIND_CALLER] = [620, 620];

const BOARD = "season-4";
const LEADERS = [
  "owls,Night Owls,48210",
  "harbour,Harbour Crew,45975",
  "comet,Team Comet,41300",
  "nameless,,39840",
  "north,North Stand,36125",
];

const secrets = newSecrets();
const state = mkdtempSync(join(tmpdir(), "anteroom-screenshots-"));
const shop = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
await once(shop, "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (shop.address());
const env = { ...secrets, ORIGIN: `http://127.0.0.1:${port}` };
const runtime = await startWorkerd({ state, env, quiet: true });
const browser = await launchBrowser();
const crowd = new AbortController();

try {
  await boardPage();
  await admin("PUT", `/events/${EVENT}`, SETTINGS);
  const codes = `code,uses\n${CROWD_CODE},5000\n${CALLER_CODE},1`;
  await admin("POST", `/events/${EVENT}/codes`, codes);
  await admin("POST", `/events/${EVENT}/codes`, { count: 2498 });
  await dashboard(await waitingPage());
} finally {
  crowd.abort();
  await browser.close();
  await runtime.stop();
  shop.close();
  rmSync(state, { recursive: true });
}

/** Photographs a board as the member in 284th place sees it. */
async function boardPage() {
  const secret = randomBytes(32).toString("hex");
  const settings = { title: "Season 4", top: 5, endsAt: "2030-06-30T20:00:00Z" };
  await admin("PUT", `/boards/${BOARD}`, { ...settings, invites: { secret } });
  const others = Array.from({ length: 278 }, (_, index) => `m${index},,${3000 + index}`);
  const rows = ["member,name,score", ...LEADERS, ...others, "late,Late Starters,2150"];
  await admin("POST", `/boards/${BOARD}/scores`, rows.join("\n"));

  const invite = await new SignJWT({ sub: "late", aud: BOARD })
    .setProtectedHeader({ alg: "HS256" })
    .setExpirationTime("1h")
    .sign(Buffer.from(secret));
  const page = await newPage(640, 560);
  const cookie = { name: `anteroom_invite_${BOARD}`, value: invite, url: runtime.url };
  await page.context().addCookies([cookie]);
  await page.goto(`/_anteroom/v1/boards/${BOARD}/page`);
  await page.getByText("Late Starters").waitFor();
  await page.getByText("Live", { exact: true }).waitFor();
  save("board-page", await page.screenshot({ animations: "disabled" }));
  await page.close();
}

/** Queues the caller in the middle of a crowd, photographs their page, and returns their reference. */
async function waitingPage() {
  await addVisitors(AHEAD_OF_CALLER);
  const page = await newPage(640, 760);
  await page.goto("/tickets/");
  await page.locator("#code").fill(CALLER_CODE);
  await page.keyboard.press("Enter");
  await page.locator("#reference", { hasText: /\d/ }).waitFor();
  await addVisitors(BEHIND_CALLER);
  // The queue has to move before the progress bar shows anything.
  await sleep(40_000);
  save("waiting-page", await page.screenshot({ animations: "disabled" }));
  return page.locator("#reference").innerText();
}

/**
 * Takes the steps of docs/guides/box-office.md, as an operator.
 * @param {string} reference The caller's.
 */
async function dashboard(reference) {
  const { token } = await admin("POST", "/tokens", { name: "box-office", role: "operator" });
  // The window is tall enough to hold every panel that is photographed.
  const page = await newPage(1024, 4000);
  const field = (/** @type {string} */ label) => page.getByLabel(label, { exact: true });
  const button = (/** @type {string} */ name) => page.getByRole("button", { name, exact: true });
  const link = (/** @type {string} */ name) => page.getByRole("link", { name, exact: true });
  const panel = (/** @type {string} */ name) => page.getByRole("region", { name, exact: true });

  await page.goto("/_anteroom/admin/");
  await field("Token").fill(token);
  await button("Sign in").click();
  await link(SETTINGS.title).click();
  await page.getByText("People are getting in").waitFor();
  await page.locator('[data-stat="waiting"]', { hasText: /\d/ }).waitFor();
  await crop("box-office-sale", page.locator(".bar:has(h1)"), page.locator(".tiles"));

  await field("Message to visitors").fill(
    "Saturday has sold out. Sunday tickets are still on sale.",
  );
  await crop("box-office-controls", panel("Controls"));

  await field("Caller’s reference").fill(reference);
  await button("Look up").click();
  await panel("Support").locator(".caller").waitFor();
  await crop("box-office-caller", panel("Support"));

  await field("Caller’s code").fill(CALLER_CODE);
  await button("Find code").click();
  await button("Give a use back").waitFor();
  await crop("box-office-code", panel("Access codes"));

  await link("Settings").click();
  await field("State").selectOption({ label: "Closed" });
  // The buttons stick to the bottom of the window, so the window is made to end just below the section.
  const buttons = page.locator(".save");
  await page.setViewportSize({ width: 760, height: 900 });
  const section = await boxOf(page.locator("details", { has: field("State") }));
  const height = Math.round(section.y + section.height + (await boxOf(buttons)).height);
  await page.setViewportSize({ width: 760, height });
  await crop("box-office-close", page.getByText("State", { exact: true }), buttons);
}

/**
 * Adds visitors who join, and then poll in the background until they are let in.
 * @param {number} count
 */
async function addVisitors(count) {
  const path = `/events/${EVENT}`;
  for (let added = 0; added < count; added++) {
    const body = JSON.stringify({ code: CROWD_CODE });
    let standing = await call(`${path}/join`, { method: "POST", body });
    const headers = { "Anteroom-Ticket": standing.ticket };
    const wait = async () => {
      while (standing.status === "QUEUED") {
        await sleep(standing.nextPollMs, undefined, { signal: crowd.signal });
        standing = await call(`${path}/status`, { headers });
      }
    };
    wait().catch((error) => crowd.signal.aborted || console.error(error));
  }
}

/**
 * @param {string} path
 * @param {RequestInit} request
 * @returns {Promise<any>}
 */
async function call(path, request) {
  const response = await fetch(`${runtime.url}/_anteroom/v1${path}`, request);
  if (!response.ok) throw new Error(`${path} was refused: ${await response.text()}`);
  return response.json();
}

/**
 * @param {string} method
 * @param {string} path
 * @param {object | string} content A string is sent as CSV.
 */
function admin(method, path, content) {
  const isCsv = typeof content === "string";
  const headers = {
    Authorization: `Bearer ${secrets.ADMIN_TOKEN}`,
    "Content-Type": isCsv ? "text/csv" : "application/json",
  };
  const body = isCsv ? content : JSON.stringify(content);
  return call(`/admin${path}`, { method, headers, body });
}

/**
 * @param {number} width
 * @param {number} height
 * @returns {Promise<Page>}
 */
function newPage(width, height) {
  const viewport = { width, height };
  return browser.newPage({ baseURL: runtime.url, viewport, locale: "en-GB", timezoneId: "UTC" });
}

/**
 * Saves the part of the window from the top of `first` to the bottom of `last`, as wide as `last`.
 * @param {string} name
 * @param {Locator} first
 * @param {Locator} [last]
 */
async function crop(name, first, last = first) {
  const page = first.page();
  await page.mouse.move(0, 0);
  const [top, bottom] = [await boxOf(first), await boxOf(last)];
  const clip = {
    x: bottom.x - MARGIN,
    y: top.y - MARGIN,
    width: bottom.width + 2 * MARGIN,
    height: bottom.y + bottom.height - top.y + 2 * MARGIN,
  };
  const picture = await page.screenshot({ clip, animations: "disabled" });
  // The dashboard is live, so a panel above may have changed its height meanwhile.
  if ((await boxOf(first)).y === top.y) save(name, picture);
  else await crop(name, first, last);
}

/**
 * Measures an element from the top of its page.
 * @param {Locator} element
 */
async function boxOf(element) {
  await element.page().evaluate("scrollTo({ top: 0, behavior: 'instant' })");
  const box = await element.boundingBox();
  if (!box) throw new Error(`${element} is not visible`);
  return box;
}

/**
 * @param {string} name
 * @param {Buffer} picture
 */
function save(name, picture) {
  if (picture.length > MAX_BYTES) throw new Error(`${name} has ${picture.length} bytes: crop it`);
  writeFileSync(join(ROOT, "docs/pictures", `${name}.png`), picture);
  console.log(`${name}.png: ${picture.length} bytes`);
}
