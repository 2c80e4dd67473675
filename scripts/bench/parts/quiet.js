// Requests a second through a quiet `atPeak` site, against a bare proxy to the same origin.

import { EVENT, PAGE_PATH, loadPage, repeat } from "../clients/client.js";
import { compare } from "../compare.js";
import { ORIGIN, startAnteroom, startBaseline, stopServers } from "../servers.js";
import { settings } from "../settings.js";

export async function quiet() {
  // With no ORIGIN a Worker fetches the request's own URL, as on a zone's route.
  const onRoute = await visits({ ORIGIN: "" }, { Host: new URL(ORIGIN).host });
  await stopServers();
  return ["On a zone's route:", ...onRoute, "With ORIGIN:", ...(await visits({ ORIGIN }, {}))];
}

/**
 * @param {Record<string, string>} env
 * @param {Record<string, string>} headers
 */
async function visits(env, headers) {
  const server = await startAnteroom({ env });
  // wrk keeps no renewed cookie, so the first has to outlast the benchmark.
  const limits = { ratePerMinute: 1_000_000, sessionSeconds: 3600 };
  await server.createEvent(EVENT, { routes: ["/*"], queueing: "atPeak", ...limits });
  const pages = await repeat(settings.tokens, () => loadPage(server, headers));

  /** @type {import("../wrk.js").Load} */
  const load = {
    server,
    method: "GET",
    path: PAGE_PATH,
    connections: settings.connections,
    headers,
    cookies: pages.map(({ cookie }) => cookie),
  };
  const proxy = { ...load, server: await startBaseline("proxy", env) };
  return compare(load, [{ name: "Bare proxy", load: proxy, target: "0.85×" }]);
}
