// A presale, a general sale and site-wide protection, on one site.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { INVITE_SECRET, NAVIGATION, inSeconds } from "../../support/index.js";
import {
  assertFromOrigin,
  assertProblem,
  assertWaitingPage,
  startSite,
} from "../../support/index.js";

const { anteroom, origin } = await startSite();

test("a secret header and a file's extension bypass the queue, and the origin never sees the header", async () => {
  const bypass = { extensions: ["css"], header: { name: "X-Monitor", secret: INVITE_SECRET } };
  const shown = await anteroom.createEvent("app", { routes: ["/app/*"], ratePerMinute: 0, bypass });
  assert.deepEqual(shown.bypass.header, { name: "X-Monitor" });

  for (const path of ["/app/health", "/elsewhere"]) {
    assertFromOrigin(await anteroom.request(path, { headers: { "X-Monitor": INVITE_SECRET } }));
    assert.equal(origin.seen(path)[0].headers["x-monitor"], undefined);
  }
  assertWaitingPage(
    await anteroom.request("/app/health", { headers: { ...NAVIGATION, "X-Monitor": "guess" } }),
  );
  // With another value it may be the site's own header, such as a payment's signature.
  await anteroom.request("/hook", { method: "POST", headers: { "X-Monitor": "t=1,v1=abc" } });
  assert.equal(origin.seen("/hook")[0].headers["x-monitor"], "t=1,v1=abc");
  assertFromOrigin(await anteroom.request("/app/site.css"));
  assertProblem(await anteroom.request("/app/site.css", { method: "POST" }), 429);
});

test("an operator can ask which event guards a URL", async () => {
  await anteroom.createEvent("later", { routes: ["/later"], guardFrom: inSeconds(600) });
  const ask = (query) => anteroom.admin("GET", `/guard?${new URLSearchParams(query)}`);
  const now = (await ask({ url: "/later" })).json;
  assert.partialDeepStrictEqual(now, {
    event: null,
    covering: [{ event: "later", verdict: "notYet" }],
  });
  assert.equal(
    (await ask({ url: "https://a.test/later", time: inSeconds(700) })).json.event,
    "later",
  );
  assert.match((await ask({ url: "later" })).json.detail, /^url: /);
  assert.match((await ask({ url: "/", time: "soon" })).json.detail, /^time: /);
});

test("the guide's three events take the tickets in turn", async () => {
  const { anteroom } = await startSite();
  const guide = readFileSync(new URL("../../../docs/guides/season.md", import.meta.url), "utf8");
  const blocks = guide.match(/(?<=```json)[^`]+/g).map((text) => JSON.parse(text));
  for (const secret of [blocks[1].invites.secret, "replace this with 32 or more random bytes"]) {
    const json = { ...blocks[1], invites: { secret } };
    assert.match(
      (await anteroom.admin("PUT", "/events/a", { json })).json.detail,
      /^invites.secret: /,
    );
  }
  blocks[1].invites.secret = INVITE_SECRET;
  for (const [index, id] of ["site", "presale", "general"].entries())
    await anteroom.createEvent(id, blocks[index]);

  const guardOn = async (day) =>
    (await anteroom.admin("GET", `/guard?url=/tickets/1&time=2027-${day}T12:00:00Z`)).json.event;
  assert.deepEqual(await Promise.all(["02-28", "03-01", "03-03", "03-10"].map(guardOn)), [
    "site",
    "presale",
    "general",
    "site",
  ]);
});
