// The server's half of Inertia's protocol, which Laravel or Rails would speak.

import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const COMPONENTS = { "/": "Home", "/tickets": "Tickets", "/thanks": "Thanks" };

createServer(async (request, response) => {
  const send = (type, body, headers) =>
    response.writeHead(200, { "Content-Type": `${type}; charset=utf-8`, ...headers }).end(body);
  const { pathname, searchParams } = new URL(request.url, "http://shop.test");

  if (pathname === "/main.js") return send("text/javascript", readFileSync("dist/main.js"));
  if (request.method === "POST") {
    const typed = new URLSearchParams(await json(request));
    return response.writeHead(303, { Location: `/thanks?${typed}` }).end();
  }
  const component = COMPONENTS[pathname];
  if (!component) return response.writeHead(404).end();

  const props = { errors: {}, ...Object.fromEntries(searchParams) };
  const page = JSON.stringify({ component, props, url: request.url, version: "1" });
  if (request.headers["x-inertia"]) {
    return send("application/json", page, { "X-Inertia": "true", Vary: "X-Inertia" });
  }
  send(
    "text/html",
    `<!doctype html><html lang="en"><head><title>Shop</title></head><body>
    <script data-page="app" type="application/json">${page.replaceAll("<", "\\u003c")}</script>
    <div id="app"></div><script type="module" src="/main.js"></script>`,
  );
}).listen(process.env.PORT, "127.0.0.1");
