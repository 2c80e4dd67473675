// An operator at the dashboard. A test that uses it also fails on any breach of the page's CSP.

import assert from "node:assert/strict";
import { eventually, sleep } from "../support/index.js";
import { EVENT, startSale } from "./sale.js";

export const DASHBOARD = "/_anteroom/admin/";

/** The fragments of the views of the sale's event. */
export const EVENT_VIEW = `#/events/${EVENT}`;
export const EDITOR = `${EVENT_VIEW}/settings`;

/** Reads the settings of the sale's event, as the API has them. */
export const stored = async ({ anteroom }) =>
  (await anteroom.admin("GET", `/events/${EVENT}`)).json;

/** Starts a sale with the `settings`, and signs in. `profile` holds options for the browser. */
export async function startDashboard(t, fragment, { token, profile, ...settings } = {}) {
  const sale = await startSale(t, settings);
  return { sale, page: await openDashboard(t, sale, fragment, { token, ...profile }) };
}

/**
 * Like `startDashboard`, while the shop lowers the stock and a colleague edits a timing, several times a second.
 */
export async function startBusyDashboard(t, fragment, settings) {
  let [isOver, working] = [false];
  // This hook comes before the one that stops the Worker.
  t.after(() => {
    isOver = true;
    return working;
  });
  const { sale, page } = await startDashboard(t, fragment, { stock: 50_000, ...settings });
  working = (async () => {
    for (let round = 1; !isOver; round++) {
      const { stock } = await stored(sale);
      // A count that the test has set is left as it is.
      const sold = stock > 10_000 && { stock: stock - 1, expected: { "/stock": stock } };
      await sale.anteroom.admin("PATCH", `/events/${EVENT}`, {
        json: { lateSeconds: 600 + round, ...sold },
      });
      await sleep(150);
    }
  })();
  return { sale, page };
}

/** Has the page poll a few times, which it also does when its tab is shown again. */
export async function refreshOften(page) {
  for (let round = 0; round < 3; round++) {
    const answered = page.waitForResponse((response) =>
      response.url().endsWith(`/events/${EVENT}`),
    );
    await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
    await answered;
    await sleep(200);
  }
}

/** Chooses a file with this content, and asks to import it. */
export async function chooseFile(page, content) {
  await page
    .locator("#file")
    .setInputFiles({ name: "file.csv", mimeType: "text/csv", buffer: Buffer.from(content) });
  await press(page.locator("form"), "Import");
}

/** Opens the view at `fragment` in a new profile of the `sale`, and signs in. */
export async function openDashboard(t, sale, fragment = "", { token, ...options } = {}) {
  const page = await (await sale.newProfile({ locale: "en-GB", ...options })).newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (line) => {
    if (/Content.Security.Policy/.test(line.text())) faults.push(line.text());
  });
  t.after(() => assert.deepEqual(faults, []));

  await page.goto(DASHBOARD + fragment);
  await signIn(page, token ?? sale.anteroom.env.ADMIN_TOKEN);
  await page.getByRole("button", { name: "Sign out" }).waitFor();
  return page;
}

export async function signIn(page, token) {
  await fill(page, { Token: token });
  await press(page, "Sign in");
}

export const field = (page, label) => page.getByLabel(label, { exact: true });

/** Types `values` into the fields that have those labels. */
export async function fill(page, values) {
  for (const [label, value] of Object.entries(values)) await field(page, label).fill(String(value));
}

export function press(scope, name) {
  return scope.getByRole("button", { name, exact: true }).click();
}

export function follow(page, name) {
  return page.getByRole("link", { name, exact: true }).first().click();
}

export function unfold(page, section) {
  return page.locator("summary", { hasText: section }).click();
}

/** Saves the editor's form, and waits for the event's own view. */
export async function save(page, verb = "Save changes") {
  await press(page, verb);
  await page.getByRole("region", { name: "Controls" }).waitFor();
}

/** The waiting page inside the preview. */
export const preview = (page) => page.frameLocator("iframe").frameLocator("iframe");

export function untilText(locator, expected) {
  const check = expected instanceof RegExp ? assert.match : assert.equal;
  return eventually(async () => check(await locator.textContent(), expected));
}

export const untilStat = (page, stat, count) =>
  untilText(page.locator(`[data-stat="${stat}"]`), String(count));
