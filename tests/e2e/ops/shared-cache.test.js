// Behind nginx, set to cache all that it may, visitors get nothing that was meant for another.

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { decodeJwt } from "jose";
import { API, STILL, Visitor, assertWaitingPage, startSite } from "../../support/index.js";
import { temporaryFolder } from "../../support/programs/make.js";
import { freePort, startServer } from "../../support/programs/programs.js";
import { assertInLine, untilAdmitted } from "../../support/sale.js";

const { anteroom, origin } = await startSite();

/** It keeps any status, even with a Set-Cookie, so only Cache-Control holds it back. */
const nginxConfig = (port) => `
  daemon off;
  master_process off;
  pid nginx.pid;
  events {}
  http {
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    scgi_temp_path scgi;
    uwsgi_temp_path uwsgi;
    proxy_cache_path cache keys_zone=all:1m;
    server {
      listen 127.0.0.1:${port};
      location / {
        proxy_pass ${anteroom.url};
        proxy_set_header Host $http_host;
        proxy_cache all;
        proxy_cache_valid any 10m;
        proxy_ignore_headers Set-Cookie;
        add_header X-Cache $upstream_cache_status always;
      }
    }
  }`;

/** Makes an event that guards `/{event}/*`, and two visitors who reach it through one nginx. */
async function twoVisitors(t, event, settings) {
  await anteroom.createEvent(event, { routes: [`/${event}/*`], ...settings });
  const [folder, port] = [await temporaryFolder(t), await freePort()];
  const config = join(folder, "nginx.conf");
  await writeFile(config, nginxConfig(port));
  const nginx = await startServer(["nginx", "-e", "stderr", "-p", folder, "-c", config], { port });
  t.after(nginx.stop);
  return [new Visitor(nginx.url, event), new Visitor(nginx.url, event)];
}

/** Shows the visitor their session's id. */
function privatePage({ headers }, response) {
  response.writeHead(200, { "Cache-Control": "private" });
  response.end(decodeJwt(headers["anteroom-token"]).sid);
}

function assertUncached(...responses) {
  for (const { headers } of responses) assert.equal(headers["x-cache"], "MISS");
}

test("the cache is on: what is public is fetched once", async (t) => {
  const [first, second] = await twoVisitors(t, "public");
  for (const path of ["/about", `${API}/jwks.json`]) {
    assertUncached(await first.request(path));
    assert.equal((await second.request(path)).headers["x-cache"], "HIT");
  }
});

test("each waiter gets a page, a ticket and a standing of their own", async (t) => {
  const visitors = await twoVisitors(t, "queue", STILL);
  for (const path of ["/queue/a", `${API}/events/queue/wait?return=/queue/a`]) {
    for (const visitor of visitors) {
      const page = await visitor.navigate(path);
      assertWaitingPage(page);
      assertUncached(page);
    }
  }
  await assertInLine(visitors);
});

test("each entrant gets redirects, a session and a page of their own", async (t) => {
  origin.on("/open/cart", privatePage);
  const sids = new Set();
  for (const visitor of await twoVisitors(t, "open")) {
    const page = await visitor.navigate("/open/cart");
    assert.ok(page.redirects.length > 0, "served without passing the gate");
    assertUncached(...page.redirects, page);
    const { sid } = (await visitor.call("GET", "session")).json;
    assert.equal(page.text, sid);
    sids.add(sid);
  }
  assert.equal(sids.size, 2);
});

/** Claims that `path` serves an admitted visitor, and that the next to ask must still wait. */
async function assertOnlyOneGetsIn(t, event, path) {
  const [first, second] = await twoVisitors(t, event, STILL);
  await first.join();
  await anteroom.admit(event, { count: 1 });
  await untilAdmitted(first);

  assert.equal((await first.navigate(path)).status, 200);
  assertWaitingPage(await second.navigate(path));
  assert.equal((await second.call("GET", "session")).status, 401);
}

test("the redirect that lets one visitor in is not replayed for the next", async (t) => {
  origin.on("/door/a", privatePage);
  await assertOnlyOneGetsIn(t, "door", `${API}/events/door/wait?return=/door/a`);
});

test("a guarded page that says nothing about caching is not served past the gate", (t) =>
  assertOnlyOneGetsIn(t, "silent", "/silent/a"));
