// A deployment for `doctor` to examine, in front of a shop that has a few pages and a 404 for the rest.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { startAnteroom } from "../../support/index.js";

/** No two answers are equal, and every page has the same frame. */
export const pageWith = (content) =>
  `<!doctype html><title>The shop</title><nav>Home About Help Basket Account</nav>
<main>${content}</main><footer>Made at ${Date.now()}, request ${randomUUID()}</footer>`;

export const TICKETS = "<h1>Choose your seats</h1><form><button>Reserve</button></form>";

/** `serve` adds a page, as its content or as a function of the response. The shop takes forms from the origins in `trusted`, as SvelteKit does. */
export async function startShop(t, env) {
  const server = createServer({ keepAliveTimeout: 60_000 }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const origin = { server, url: `http://127.0.0.1:${server.address().port}`, requests: [] };
  const pages = new Map([
    ["/tickets/", TICKETS],
    ["/tour/1/buy", "<h1>Pay for the tour</h1>"],
  ]);
  const trusted = [origin.url];
  const shop = { origin, trusted, serve: (path, content = TICKETS) => pages.set(path, content) };
  shop.otherwise = (_, response) => response.writeHead(404).end(pageWith("Nothing is here"));
  server.on("request", (request, response) => {
    origin.requests.push(request);
    response.setHeader("Content-Type", "text/html");
    const content = pages.get(request.url.split("?")[0]);
    if (request.method === "POST" && !trusted.includes(request.headers.origin))
      response.writeHead(403).end("Cross-site POST form submissions are forbidden");
    else if (typeof content === "function") content(response);
    else if (content) response.end(pageWith(content));
    else shop.otherwise(request, response);
  });
  shop.anteroom = await startAnteroom({ origin, env });
  trusted.push(shop.anteroom.url);
  t.after(async () => {
    await shop.anteroom.stop();
    server.close().closeAllConnections();
  });
  return shop;
}

/** The names of the checks that failed. Each must say how to fix it. */
export function failedChecks({ output }) {
  const names = [...output.matchAll(/^FAIL {2}([\w ]+).*\n {6}\S/gm)].map(([, name]) => name);
  return [...new Set(names)];
}
