// An operator at the dashboard. A test that uses it also fails on any breach of the page's CSP.

import assert from "node:assert/strict";
import { eventually } from "../support/index.js";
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
