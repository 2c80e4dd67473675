// Asks for each guarded route as a script would. That takes no place in any queue.
//
// With the throwaway event's mark a URL is that event's to guard, so a route can be checked before its own sale starts.

import { jsonOf, send } from "../api.js";
import { Fault } from "../fault.js";
import { MARK, isThrowaway, until } from "./throwaway.js";

/** @import { Api, Json } from "../api.js" */
/** @import { Check } from "./doctor.js" */

/** @typedef {{id: string, token?: string}} Throwaway The token is missing if the visit failed. */

/** Longer than a change of settings takes to reach a busy isolate. */
const SPREAD_MS = 4000;

const AT_THE_GATE =
  "Widen the Worker's route in wrangler.toml to cover it, end that route with *, and have Cloudflare proxy the host.";
const NOT_CACHED =
  "Exclude guarded routes from every cache in front of the Worker, and purge them there.";

/**
 * Returns each pool's routes, as those of one of its events. A token that is limited to some events sees no pool.
 * @param {Api} api
 * @param {Json[]} events
 * @returns {Promise<Json[]>}
 */
export async function sharedRoutes(api, events) {
  const firsts = [...Map.groupBy(events, ({ pool }) => pool)].filter(([pool]) => pool);
  if (firsts.length === 0 || (await api.admin("GET", "/me")).json.events) return [];
  const withRoutes = firsts.map(async ([pool, [event]]) => {
    return { ...event, routes: (await api.admin("GET", `/pools/${pool}`)).json.routes };
  });
  return Promise.all(withRoutes);
}

/**
 * @param {Api} api
 * @param {Json[]} events
 * @param {Throwaway} throwaway
 * @param {Check} check
 */
export async function checkRoutes(api, events, throwaway, check) {
  const deadline = Date.now() + SPREAD_MS;
  for (const event of events.filter((it) => !isThrowaway(it))) {
    for (const route of event.routes) {
      const [name, url] = [`${route} of ${event.id}`, sampleUrl(route, api.site)];
      if (!url) {
        console.log(`skip  ${name}: run doctor with one of those hosts in ANTEROOM_URL`);
        continue;
      }
      const marked = new URL(url);
      marked.searchParams.append(MARK, throwaway.id);
      const isAtGate = await check(`Gate, ${name}`, AT_THE_GATE, () =>
        until(deadline, () => expectGate(marked.href, throwaway.id)),
      );
      if (!isAtGate) continue;
      await check(`Cache, ${name}`, NOT_CACHED, async () => {
        await expectNothingKept(marked.href, throwaway);
        if (await queuesNow(api, event, url)) await expectNoCopy(url);
      });
    }
  }
}

/**
 * @param {string} url
 * @param {string} id The event that must refuse it.
 */
async function expectGate(url, id) {
  const response = await ask(url);
  const problem = await jsonOf(response);
  if (problem?.code !== "admission_required" || problem.event !== id)
    throw new Fault(`${url} answered ${response.status} without the gate`);
}

/**
 * What an admitted visitor has fetched must not be given to the next one.
 * @param {string} url
 * @param {Throwaway} throwaway
 */
async function expectNothingKept(url, { id, token }) {
  if (!token) return;
  await (await ask(url, { "Anteroom-Token": token })).arrayBuffer();
  await expectGate(url, id);
}

/**
 * A cache may hold the page from before it was guarded.
 * @param {string} url
 */
async function expectNoCopy(url) {
  const { headers, body } = await ask(url);
  await body?.cancel();
  const verdicts = ["CF-Cache-Status", "X-Cache", "Cache-Status"].map((it) => headers.get(it));
  if (Number(headers.get("Age")) > 0 || /\bhit\b/i.test(verdicts.join()))
    throw new Fault(`${url} came from a cache`);
}

/**
 * Otherwise the page is rightly served, perhaps from a cache behind the gate.
 * @param {Api} api
 * @param {Json} event
 * @param {string} url
 */
async function queuesNow(api, { id, queueing }, url) {
  const { json } = await api.admin("GET", `/guard?${new URLSearchParams({ url })}`);
  return json.event === id && queueing !== "atPeak";
}

/** @type {(url: string, headers?: Record<string, string>) => Promise<Response>} */
const ask = (url, headers) => send(url, { headers: { Accept: "application/json", ...headers } });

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
