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

/** The settings of each event in a guide, as its last block leaves them. */
function eventsIn(page) {
  const guide = readFileSync(new URL(`../../../docs/guides/${page}`, import.meta.url), "utf8");
  const events = {};
  for (const [, id, json] of guide.matchAll(/```json (?:file|add)=events\/(\w+)\.json\n([^`]+)/g))
    events[id] = { ...events[id], ...JSON.parse(json) };
  return events;
}

test("the guides' presale and general sale take the tickets in turn, and leave the rest to the site", async () => {
  const { anteroom } = await startSite();
  const events = { ...eventsIn("peak.md"), ...eventsIn("presale.md") };
  for (const [id, settings] of Object.entries(events)) await anteroom.createEvent(id, settings);

  const guardOf = async (url, time) =>
    (await anteroom.admin("GET", `/guard?url=${url}&time=2030-${time}Z`)).json.event;
  assert.equal(await guardOf("/tickets/1", "02-28T12:00:00"), "presale");
  assert.equal(await guardOf("/tickets/1", "03-03T08:59:59"), "presale");
  assert.equal(await guardOf("/tickets/1", "03-03T09:00:00"), "general");
  assert.equal(await guardOf("/about", "03-03T09:00:00"), "site");
});

test("a placeholder is refused as the secret of invites", async () => {
  for (const secret of ["…", "replace this with 32 or more random bytes"]) {
    const json = { ratePerMinute: 600, invites: { secret } };
    const refusal = await anteroom.admin("PUT", "/events/a", { json });
    assert.match(refusal.json.detail, /^invites.secret: /);
  }
});
