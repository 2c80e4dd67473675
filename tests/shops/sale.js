// A sale for one test: a real shop's production server, the Worker in front of it, and one shopper.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, request as send } from "node:http";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { browser } from "../browser/sale.js";
import { eventually, request, startAnteroom } from "../support/index.js";
import { start } from "../support/programs/program.js";
import { recipe } from "../support/recipes.js";
import { APPS, BUILT, ENV } from "./apps.js";

export const EVENT = "summer";
export const CHECKOUT = "/tickets?day=saturday";
export const NAME = 'Zoë "<b>&amp; 김';

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

async function freePort() {
  const server = createServer();
  const port = await listen(server);
  await once(server.close(), "close");
  return port;
}

/** Stands between the gate and the shop, to record what gets through and to delay forms. */
async function startTap(t, shopPort) {
  const requests = [];
  let stalled = Promise.resolve();
  const server = createServer(async (incoming, outgoing) => {
    const { method, url, headers } = incoming;
    requests.push({ method, url });
    if (method === "POST") await stalled;
    const options = { host: "127.0.0.1", port: shopPort, method, path: url, headers, agent: false };
    const onward = send(options, (answer) => {
      outgoing.writeHead(answer.statusCode, answer.headers);
      pipeline(answer, outgoing, () => {});
    });
    // A browser that moves on drops its requests, which is no fault.
    pipeline(incoming, onward, () => {});
    onward.on("error", () => outgoing.destroy());
  });
  // Outlasting the Worker's idle connections means never closing one that it is about to reuse.
  server.keepAliveTimeout = 60_000;
  t.after(() => server.close().closeAllConnections());
  return {
    url: `http://127.0.0.1:${await listen(server)}`,
    requests,
    stall() {
      const { promise, resolve } = Promise.withResolvers();
      stalled = promise;
      return resolve;
    },
  };
}

async function startServer(t, app, { untagged, port, env }) {
  const [program, ...args] = APPS[app].server;
  const { child } = start(t, process.execPath, [join(BUILT, app, program), ...args], {
    cwd: join(BUILT, app, untagged ? "untagged" : ""),
    env: {
      ...ENV,
      ...APPS[app].env,
      NODE_ENV: "production",
      HOST: "127.0.0.1",
      PORT: port,
      ...env,
    },
  });
  child.stdout.resume();
  await eventually(() => request(`http://127.0.0.1:${port}`, "/"));
}

/**
 * Runs `app` behind an event that guards `/tickets/*`, until test `t` ends. With `queue`, only
 * `admit` lets anyone in. With `untagged`, the app's layout does not load shop.js.
 */
export async function startSale(t, app, { queue, untagged, ...settings } = {}) {
  const profile = await browser.newContext();
  t.after(() => profile.close());
  const port = await freePort();
  const tap = await startTap(t, port);
  const anteroom = await startAnteroom({ origin: tap });
  t.after(() => anteroom.stop());

  const secret = randomBytes(32).toString("hex");
  await anteroom.createEvent(EVENT, {
    title: "Summer tickets",
    routes: ["/tickets/*"],
    ...(APPS[app].recipe && recipe(APPS[app].recipe)),
    originAccess: { secret },
    ...(queue && { ratePerMinute: 0 }),
    ...settings,
  });
  const env = { ANTEROOM_URL: anteroom.url, ANTEROOM_ORIGIN_SECRET: secret };
  const hasSecondBuild = "layout" in APPS[app];
  await startServer(t, app, { untagged: untagged && hasSecondBuild, port, env });
  if (untagged && !hasSecondBuild) await profile.route("**/shop.js", (route) => route.abort());

  const page = await profile.newPage();
  const [errors, loads] = [[], []];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("domcontentloaded", () => loads.push(page.url()));

  const stats = () => anteroom.stats(EVENT);
  const untilNobodyIsIn = () => eventually(async () => (await stats()).active === 0);

  return {
    anteroom,
    page,
    /** The uncaught errors of the shopper's pages. React reports a failed hydration as one. */
    errors,
    /** The URL of each document that the shopper has loaded, as opposed to drawn by script. */
    loads,
    shopUrl: `http://127.0.0.1:${port}`,
    stats,
    untilNobodyIsIn,
    /** Lets no form reach the shop until the function that this returns is called. */
    stall: tap.stall,
    /** The requests that have reached the shop. */
    reached: tap.requests,
    formsSent: () => tap.requests.filter(({ method }) => method === "POST").length,
    admit: () => anteroom.admit(EVENT, { count: 1 }),

    async open(path) {
      await page.goto(anteroom.url + path);
      await untilHydrated(page);
    },

    /** Waits out a sale's short `sessionSeconds`. The next session is long, and may have a `queue`. */
    async lapse({ queue } = {}) {
      await untilNobodyIsIn();
      await anteroom.patch(EVENT, { sessionSeconds: 300, ...(queue && { ratePerMinute: 0 }) });
      assert.equal((await stats()).active, 0);
    },
  };
}

/** Until the framework has taken over, the browser itself would follow a link or send a form. */
export function untilHydrated(page) {
  return page.waitForFunction(
    () =>
      window.hydrated ||
      Object.keys(document.querySelector("a, form") ?? {}).some((key) => key.startsWith("__react")),
  );
}

export function untilHeading(page, name) {
  return page.getByRole("heading", { name, exact: true }).waitFor();
}

/** The waiting page has replaced the shop's. */
export function untilWaitingPage(page) {
  // Unlike a locator, this does not look into the dialog's shadow DOM.
  return page.waitForFunction(() => document.querySelector('#waiting[data-state="queued"]'));
}

/** The queue is in a dialog, over the shop's page. */
export function untilDialog(page) {
  return page.locator('dialog[open] anteroom-queue #waiting[data-state="queued"]').waitFor();
}

export const link = (page, name = "Buy a ticket") => page.getByRole("link", { name });
export const nameField = (page) => page.getByLabel("Name");
export const payButton = (page) => page.getByRole("button", { name: "Pay" });
