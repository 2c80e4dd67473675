// What may stand between the command and the Worker.

import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { buffer } from "node:stream/consumers";

/**
 * Passes everything on to `anteroom`, but for what `fault` changes. It caches the URLs that `keeps` matches. It answers 403
 * to a request that `blocks` picks, and passes on one that `losesReply` picks but drops the connection afterwards.
 */
export async function startProxy(t, anteroom, fault) {
  const { target = () => anteroom.url, before, headers, rewrite, keeps, blocksSockets } = fault;
  const { blocks, losesReply } = fault;
  const kept = new Set();
  const server = createServer(async (incoming, outgoing) => {
    const { url, method } = incoming;
    if (kept.has(url)) return outgoing.end("A page from the cache");
    await before?.(incoming);
    if (blocks?.(incoming)) return outgoing.writeHead(403).end("Blocked");
    const onward = request(
      target(url) + url,
      { method, headers: incoming.headers },
      async (answer) => {
        if (losesReply?.(incoming)) return outgoing.destroy();
        headers?.(answer.headers, url);
        if (answer.statusCode === 200 && keeps?.test(url)) kept.add(url);
        if (!rewrite?.path.test(url))
          return answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
        const body = await buffer(answer).catch(() => "");
        delete answer.headers["content-length"];
        outgoing.writeHead(answer.statusCode, answer.headers).end(rewrite.body(String(body)));
      },
    );
    outgoing.on("close", () => onward.destroy());
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  });
  server.on("upgrade", ({ url, headers }, socket) => {
    if (blocksSockets) return socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    const onward = connect(new URL(anteroom.url).port, "127.0.0.1");
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    onward.write(`GET ${url} HTTP/1.1\r\n${lines.join("")}\r\n`);
    for (const [from, to] of [
      [socket, onward],
      [onward, socket],
    ])
      from.on("error", () => to.destroy()).pipe(to);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** Picks the first `count` requests that have this method, other than dry runs. */
export const firstOf =
  (method, count = 1) =>
  (request) =>
    request.method === method && !request.url.includes("dryRun") && count-- > 0;
