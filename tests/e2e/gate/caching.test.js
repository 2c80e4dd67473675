// No shared cache may keep a guarded response, and the origin's other rules are left alone.

import assert from "node:assert/strict";
import { test } from "node:test";
import { INVITE_SECRET, eventually, startSite } from "../../support/index.js";

const { anteroom, origin } = await startSite();

const SHARED = {
  "Cache-Control": "public, max-age=600, s-maxage=900",
  "CDN-Cache-Control": "max-age=900",
  "Surrogate-Control": "max-age=900",
};

function serve(path, headers) {
  origin.on(path, (_, response) => response.writeHead(200, headers).end("page"));
}

function assertPrivate({ status, headers }) {
  assert.equal(status, 200);
  assert.equal(headers["cache-control"], "private, max-age=600");
  assert.deepEqual(
    [headers["cdn-cache-control"], headers["surrogate-control"]],
    [undefined, undefined],
  );
}

test("a page is private whether a token, a secret header or an address opened it", async () => {
  const header = { name: "X-Monitor", secret: INVITE_SECRET };
  const bypass = { header, cidrs: ["192.0.2.0/24"], routes: ["/sale/faq"], extensions: ["css"] };
  await anteroom.createEvent("sale", { routes: ["/sale/*"], bypass });
  const shopper = await anteroom.visitor("sale").enter();
  const monitor = { headers: { "X-Monitor": INVITE_SECRET } };
  serve("/sale/a", SHARED);

  assertPrivate(await shopper.request("/sale/a"));
  assertPrivate(await anteroom.request("/sale/a", monitor));
  assertPrivate(
    await anteroom.request("/sale/a", { headers: { "CF-Connecting-IP": "192.0.2.1" } }),
  );

  for (const path of ["/about", "/sale/faq", "/sale/site.css"]) {
    serve(path, SHARED);
    const { headers } = await shopper.request(path, monitor);
    assert.equal(headers["cache-control"], SHARED["Cache-Control"]);
    assert.equal(headers["cdn-cache-control"], SHARED["CDN-Cache-Control"]);
  }
});

test("so is one that a visitor walks into, since a cache would go on serving it at a peak", async () => {
  await anteroom.createEvent("site", { routes: ["/site/*"], queueing: "atPeak" });
  serve("/site/a", SHARED);
  const visitor = anteroom.visitor("site");
  for (let load = 0; load < 2; load++) assertPrivate(await visitor.navigate("/site/a"));
  assertPrivate(await anteroom.request("/site/a"));
});

test("a response that gets a cookie keeps the origin's rules for the browser", async () => {
  await anteroom.createEvent("form", { routes: ["/form/*"] });
  serve("/form/a", { "Cache-Control": "private, no-cache" });
  const visitor = anteroom.visitor("form");
  await visitor.join();
  const { headers } = await eventually(async () => {
    const response = await visitor.navigate("/form/a");
    assert.equal(response.status, 200);
    return response;
  });
  assert.match(String(headers["set-cookie"]), /anteroom_token_form=/);
  assert.equal(headers["cache-control"], "private, no-cache");
});
