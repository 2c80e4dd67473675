// A site to put behind the gate. It records what reaches it, and answers as the test scripts it.

import { once } from "node:events";
import { createServer } from "node:http";

function defaultPage(request, response) {
  response.writeHead(200, { "Content-Type": "text/html", "X-Origin": "1" });
  response.end('<!doctype html><title>Origin</title><h1 id="origin">Origin</h1>');
}

export async function startOrigin() {
  const handlers = new Map();
  const requests = [];
  const server = createServer((request, response) => {
    const { method, url, headers } = request;
    requests.push({ method, url, headers });
    (handlers.get(url.split("?")[0]) ?? defaultPage)(request, response);
  });
  // Outlasting the Worker's idle connections means never closing one that it is about to reuse.
  server.keepAliveTimeout = 60_000;
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    server,
    /** Every request so far, as `{method, url, headers}`. */
    requests,
    /** The requests whose path and query were exactly `url`. */
    seen: (url) => requests.filter((request) => request.url === url),
    /** Answers `path` with a `node:http` handler. */
    on: (path, handler) => void handlers.set(path, handler),
    async stop() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
