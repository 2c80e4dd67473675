// The gate as a proxy: neither the site nor an admitted visitor should notice it.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import { after, describe, test } from "node:test";
import { decodeJwt } from "jose";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { WebSocket, WebSocketServer } from "ws";
import { assertProblem, open, startAnteroom, startOrigin, startSite } from "../../support/index.js";

const { anteroom: named, origin } = await startSite();
// With no ORIGIN the Worker fetches the request's own URL, as on a zone's route. Here its host is the origin's.
const routed = await startAnteroom();
after(routed.stop);

const WAYS = [];
for (const [setUp, anteroom, site] of [
  ["with ORIGIN", named, named.url],
  ["on a route", routed, origin.url],
]) {
  await anteroom.createEvent("sale", { routes: ["/guarded/*"] });
  await anteroom.createEvent("site", { routes: ["/quiet/*"], queueing: "atPeak" });
  const { token } = await anteroom.visitor("sale").enter();
  const way = { setUp, anteroom, site };
  WAYS.push(
    { ...way, path: "/guarded/a", token },
    { ...way, path: "/quiet/a" },
    { ...way, path: "/open/a" },
  );
}

new WebSocketServer({ server: origin.server }).on("connection", (socket) => {
  socket.on("message", (message) => socket.send(`heard ${message}`));
});

for (const { setUp, anteroom, site, path, token } of WAYS) {
  const usual = { Host: new URL(site).host, ...(token && { "Anteroom-Token": token }) };
  const send = ({ headers, ...options } = {}) =>
    anteroom.request(path, { ...options, headers: { ...usual, ...headers } });
  const answer = (status, headers, body) =>
    origin.on(path, (_, response) => response.writeHead(status, headers).end(body));

  describe(`${setUp}, through ${path}`, () => {
    test("methods and bodies arrive unchanged", async () => {
      const body = randomBytes(1 << 20);
      origin.on(path, async (request, response) => response.end(await buffer(request)));

      for (const method of ["POST", "PUT", "PATCH", "DELETE", "PROPFIND"]) {
        const response = await send({ method, body, headers: { "Content-Length": body.length } });
        assert.ok(response.body.equals(body), method);
        assert.partialDeepStrictEqual(origin.requests.at(-1), {
          method,
          headers: { "content-length": String(body.length) },
        });
      }
    });

    test("the origin gets the visitor's headers, and no token that the gate has not checked", async () => {
      answer(200);
      const headers = { authorization: "Basic eDp5", cookie: "cart=7", "x-custom": "a, b" };
      for (const forged of [
        {},
        { "Anteroom-Token": token ?? "forged" },
        { Anteroom_Token: "forged" },
      ]) {
        await send({ headers: { ...headers, ...forged } });
        const seen = origin.requests.at(-1).headers;
        assert.partialDeepStrictEqual(seen, headers);
        assert.equal(seen.anteroom_token, undefined);
        if (path.startsWith("/quiet")) assert.equal(decodeJwt(seen["anteroom-token"]).via, "visit");
        else assert.equal(seen["anteroom-token"], token);
      }
    });

    test("statuses, headers and several cookies come back unchanged", async () => {
      const headers = {
        "cache-control": "private, max-age=60",
        "content-length": "4",
        "set-cookie": ["a=1; Expires=Fri, 01 Jan 2100 00:00:00 GMT", "b=2; HttpOnly"],
      };
      for (const status of [201, 401, 404, 500, 503]) {
        answer(status, headers, "body");
        const response = await send();
        assert.partialDeepStrictEqual(response, { status, headers });
        assert.equal(response.text, "body");
      }
    });

    test("redirects are passed on, with the origin's own address made public", async () => {
      for (const [given, expected] of [
        ["/next?a=%2B", "/next?a=%2B"],
        ["https://pay.example/start", "https://pay.example/start"],
        [`${origin.url}/next?a=%2B`, `${site}/next?a=%2B`],
      ]) {
        answer(307, { Location: given });
        assert.partialDeepStrictEqual(await send(), {
          status: 307,
          headers: { location: expected },
        });
      }
      assert.deepEqual(origin.seen("/next?a=%2B"), []);
    });

    test("compressed bodies come back byte for byte", async () => {
      const text = "all work and no play ".repeat(500);
      const bodies = { gzip: gzipSync(text, { level: 1 }), br: brotliCompressSync(text) };
      for (const [encoding, body] of Object.entries(bodies)) {
        answer(200, { "Content-Encoding": encoding, "Content-Type": "text/plain" }, body);
        const response = await send({ headers: { "Accept-Encoding": encoding } });
        assert.equal(response.headers["content-encoding"], encoding);
        assert.deepEqual(response.body, body);
      }
    });

    test("answers without a body keep their status and headers", async () => {
      answer(200, { "Content-Length": "1234" });
      assert.equal((await send({ method: "HEAD" })).headers["content-length"], "1234");

      for (const status of [204, 304]) {
        answer(status, { ETag: '"v1"' });
        const response = await send({ headers: { "If-None-Match": '"v1"' } });
        assert.partialDeepStrictEqual(response, { status, headers: { etag: '"v1"' } });
        assert.equal(origin.requests.at(-1).headers["if-none-match"], '"v1"');
      }
    });

    test("a range request gets its range", async () => {
      answer(206, { "Content-Range": "bytes 2-4/10" }, "234");
      const response = await send({ headers: { Range: "bytes=2-4" } });

      assert.equal(origin.requests.at(-1).headers.range, "bytes=2-4");
      assert.equal(response.status, 206);
      assert.equal(response.headers["content-range"], "bytes 2-4/10");
      assert.equal(response.text, "234");
    });

    // In these two the sender holds back its end until its start has arrived, so buffering hangs.
    test("a response streams", { timeout: 30_000 }, async () => {
      const { promise: started, resolve } = Promise.withResolvers();
      origin.on(path, (_, response) => response.write("start", () => resolve(response)));
      const [response] = await once(open(anteroom.url, path, { headers: usual }).end(), "response");
      const chunks = response[Symbol.asyncIterator]();

      assert.equal(String((await chunks.next()).value), "start");
      (await started).end("end");
      assert.equal(String(await buffer(chunks)), "end");
    });

    test("an upload streams", { timeout: 30_000 }, async () => {
      const upload = open(anteroom.url, path, { method: "POST", headers: usual });
      origin.on(path, async (request, response) => {
        await once(request, "readable");
        upload.end(" end");
        response.end(await buffer(request));
      });
      upload.write("start");
      const [response] = await once(upload, "response");

      assert.equal(String(await buffer(response)), "start end");
    });

    test("a WebSocket connects and carries messages both ways", { timeout: 30_000 }, async (t) => {
      const socket = new WebSocket(anteroom.url + path, "chat", { headers: usual });
      t.after(() => socket.terminate());
      await once(socket, "open");
      socket.send("hello");

      assert.equal(String(await once(socket, "message").then(([data]) => data)), "heard hello");
      assert.equal(socket.protocol, "chat");
    });
  });
}

test("with ORIGIN, the origin is told the true public host", async () => {
  for (const { path, token } of WAYS.filter(({ anteroom }) => anteroom === named)) {
    origin.on(path, (_, response) => response.end());
    const admitted = token && { "Anteroom-Token": token };
    const headers = { ...admitted, "X-Forwarded-Host": "other.example" };
    assert.equal((await named.request(path, { headers })).status, 200);

    assert.partialDeepStrictEqual(origin.requests.at(-1).headers, {
      "x-forwarded-host": new URL(named.url).host,
      "x-forwarded-proto": "http",
    });
  }
});

test("an origin that is down is a 502", async (t) => {
  const doomed = await startOrigin();
  const gate = await startAnteroom({ origin: doomed });
  t.after(gate.stop);
  await doomed.stop();

  assertProblem(await gate.request("/"), 502);
});
