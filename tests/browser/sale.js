// A sale for one browser test: its own Worker and origin, and a queue that moves only when told.

import { after } from "node:test";
import { launchBrowser } from "../support/browsers/browser.js";
import { eventually, sleep, startAnteroom, startOrigin } from "../support/index.js";

export const EVENT = "sale";
export const STATUS_ROUTE = "**/_anteroom/v1/events/*/status";

// Every name under .test is this machine, so that tests can have several sites and subdomains.
export const browser = await launchBrowser([
  "--host-resolver-rules=MAP *.test 127.0.0.1",
  "--no-proxy-server",
  "--test-third-party-cookie-phaseout",
]);
after(() => browser.close());

/** The transports that hold a connection. With all of them blocked, the page polls. */
export const HELD = ["socket", "stream", "longPoll"];

const BLOCKS = {
  socket: (profile) => profile.routeWebSocket(/\/socket$/, (socket) => socket.close()),
  stream: (profile) => profile.route(/\/stream$/, (route) => route.abort()),
  longPoll: (profile) => profile.route(/\/status\?/, (route) => route.abort()),
};

/**
 * Guards `/tickets/*`, with `ahead` visitors already waiting, on a network that stops the `blocked`
 * transports. All of it ends with the test `t`.
 */
export async function startSale(t, { ahead = 0, blocked = [], env, worker, ...settings } = {}) {
  const origin = await startOrigin();
  const anteroom = await startAnteroom({ origin, env, worker });
  const contexts = [];
  t.after(async () => {
    await Promise.all(contexts.map((context) => context.close()));
    await Promise.all([anteroom.stop(), origin.stop()]);
  });
  await anteroom.createEvent(EVENT, { routes: ["/tickets/*"], ratePerMinute: 0, ...settings });
  const others = await anteroom.queue(EVENT, ahead);
  for (const other of others) stayInLine(other, t.signal);

  /** A browser profile, whose tabs share cookies and storage. */
  async function newProfile(options) {
    const context = await browser.newContext({ baseURL: anteroom.url, ...options });
    contexts.push(context);
    for (const transport of blocked) await BLOCKS[transport](context);
    return context;
  }

  return {
    anteroom,
    origin,
    newProfile,

    /** Opens a guarded page in a new profile. */
    visit: async (path, options) => openTab(await newProfile(options), path),

    /** Lets in the next `count` of those who were ahead. */
    async admitOthers(count) {
      await anteroom.admit(EVENT, { count });
      const called = others.splice(0, count);
      await eventually(() => called.every((other) => other.token));
    },
  };
}

/** Polls when told. A silent visitor would be passed over, and their slot would go to the browser. */
async function stayInLine(visitor, signal) {
  while (!signal.aborted && visitor.standing.nextPollMs !== undefined) {
    await sleep(visitor.standing.nextPollMs);
    // A test may have stopped the Worker.
    await visitor.poll().catch(() => {});
  }
}

/** The origin of `server` under another host name. */
export function named(server, host) {
  return `http://${host}:${new URL(server.url).port}`;
}

export async function openTab(profile, path = "/tickets/a") {
  const page = await profile.newPage();
  await page.goto(path);
  return page;
}

/** A handle on a client in a new tab, on a page that is not guarded. */
export async function newClient(profile, options) {
  const page = await openTab(profile, "/about");
  return page.evaluateHandle(
    async ([module, options]) => new (await import(module)).AnteroomClient(options),
    ["/_anteroom/client.js", { event: EVENT, ...options }],
  );
}

export function untilState(page, state, reason) {
  const why = reason ? `[data-reason="${reason}"]` : "";
  return page.locator(`#waiting[data-state="${state}"]${why}`).waitFor();
}

export function untilPosition(page, position) {
  return eventually(async () => (await page.textContent("#position")) === String(position));
}

export function untilOnOrigin(page) {
  return page.locator("#origin").waitFor();
}

/** Resolves once `source`, a page or a profile, has had `count` more polls answered. */
export async function untilPolled(source, count = 1) {
  const predicate = (response) => response.url().endsWith("/status");
  for (let i = 0; i < count; i++) await source.waitForEvent("response", { predicate });
}
