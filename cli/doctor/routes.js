// Tries each guarded route: that it meets the gate, that the origin answers behind it, and that no cache answers before it.

import { Fault } from "../fault.js";
import { until } from "../until.js";
import { marked } from "./mark.js";
import { getPage, isFromGate } from "./page.js";
import { checkSpellings } from "./spellings.js";

/** @import { Api, Json } from "../api.js" */
/** @import { Checkup } from "./checkup.js" */
/** @import { Page } from "./page.js" */

/**
 * @typedef {object} Site
 * @property {Api} api
 * @property {Checkup} checkup
 * @property {Json[]} events All of the deployment's.
 * @property {string} id The throwaway event's.
 * @property {string} [token] Its visitor's, unless the visit failed.
 */

/** @typedef {{pattern: string, name: string, eventIds: string[]}} Route */

/** Longer than a change of settings takes to reach a busy isolate. */
const SPREAD_MS = 4000;

/**
 * Returns the routes of these events, and once each those of their pools.
 * @param {Api} api
 * @param {Json[]} events
 * @returns {Promise<Route[]>}
 */
export async function routesOf(api, events) {
  const owners = events.map(({ id, routes }) => ({ name: id, routes, eventIds: [id] }));
  for (const [pool, members] of Map.groupBy(events, ({ pool }) => pool)) {
    if (!pool) continue;
    const { routes } = (await api.admin("GET", `/pools/${pool}`)).json;
    owners.push({ name: `pool ${pool}`, routes, eventIds: members.map(({ id }) => id) });
  }
  return owners.flatMap(({ name, routes, eventIds }) =>
    routes.map((/** @type {string} */ pattern) => ({
      pattern,
      name: `${pattern} of ${name}`,
      eventIds,
    })),
  );
}

/**
 * Resolves to the sites, such as `https://shop.example.com`, whose server is down. Such a server is asked only once, since
 * it can take long to fail.
 * @param {Site} site
 * @param {Route[]} routes
 */
export async function checkRoutes(site, routes) {
  const { api, checkup, id, token } = site;
  const deadline = Date.now() + SPREAD_MS;
  /** @type {Set<string>} */
  const down = new Set();
  for (const route of routes) {
    const of = route.name;
    const url = sampleUrl(route.pattern, api.site);
    if (!url) {
      checkup.say("skip", of, "run doctor with one of those hosts in ANTEROOM_URL");
      continue;
    }
    const meetsGate = () => until(deadline, () => expectGate(url, id));
    if (!(await checkup.check("Gate", meetsGate, { of }))) continue;
    const { origin } = new URL(url);
    if (!token || down.has(origin)) continue;

    const { page, isDown } = await checkOrigin(checkup, marked(url, id), { of, token });
    if (isDown) down.add(origin);
    if (!page) continue;
    const isNotKept = async () => {
      // What the admitted visitor has just fetched must not be given to the next one.
      await expectGate(url, id);
      if (await queuesNow(site, url)) await expectNoCopy(url);
    };
    if (await checkup.check("Cache", isNotKept, { of }))
      await checkSpellings(site, route, url, page);
  }
  return down;
}

/**
 * Asks for a page that the gate will pass on. Any answer below 500 shows that the origin is up, even a refusal.
 * @param {Checkup} checkup
 * @param {string} url
 * @param {{of: string, token?: string}} options
 * @returns {Promise<{page?: Page, isDown?: boolean}>} `isDown` is false if only this page may be broken.
 */
export async function checkOrigin(checkup, url, { of, token }) {
  const page = await getPage(url, token).catch((/** @type {Fault} */ fault) => fault);
  if (page instanceof Error) {
    checkup.fail("Origin", page.message, { of });
    return { isDown: true };
  }
  if (isFromGate(page)) {
    checkup.say(
      "warn",
      `Origin, ${of}`,
      "it was not tried, as the gate did not let the request in",
    );
    return {};
  }
  if (page.status >= 500) {
    const detail = page.problem?.detail ? `: ${page.problem.detail}` : "";
    checkup.fail("Origin", `${url} answered ${page.status}${detail}`, { of });
    return { isDown: page.status > 501 };
  }
  checkup.pass("Origin", { of, remark: page.status >= 400 ? `it answered ${page.status}` : "" });
  return { page };
}

/**
 * @param {string} url
 * @param {string} id The throwaway event, which must refuse it.
 */
async function expectGate(url, id) {
  const page = await getPage(marked(url, id));
  if (page.problem?.code !== "admission_required" || page.problem.event !== id)
    throw new Fault(`${page.url} answered ${page.status} without the gate`);
}

/**
 * A cache may hold the page from before it was guarded.
 * @param {string} url
 */
async function expectNoCopy(url) {
  const { headers } = await getPage(url);
  const verdicts = ["CF-Cache-Status", "X-Cache", "Cache-Status"].map((name) => headers.get(name));
  if (Number(headers.get("Age")) > 0 || /\bhit\b/i.test(verdicts.join()))
    throw new Fault(`${url} came from a cache`);
}

/**
 * Otherwise the page is rightly served, perhaps from a cache behind the gate.
 * @param {Site} site
 * @param {string} url
 */
async function queuesNow({ api, events }, url) {
  const { json } = await api.admin("GET", `/guard?${new URLSearchParams({ url })}`);
  return events.some(({ id, queueing }) => id === json.event && queueing !== "atPeak");
}

/**
 * A URL that a pattern covers.
 * @param {string} route
 * @param {string} site
 */
function sampleUrl(route, site) {
  const [, host, rest] = route.match(/^([^/]*)(.*)$/s) ?? [];
  const url = new URL(site + rest.replace(/(?<!=)\*$/, "").replaceAll("*", "1"));
  if (!host.startsWith("*")) url.hostname = host || url.hostname;
  else if (!url.hostname.endsWith(host.slice(1))) return undefined;
  return url.href;
}
