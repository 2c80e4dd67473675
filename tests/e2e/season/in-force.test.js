// Nothing is handed out before an event is in force, or after it has finished.

import assert from "node:assert/strict";
import { test } from "node:test";
import { decodeJwt } from "jose";
import {
  API,
  INVITE_SECRET,
  aSecondPast,
  assertFromOrigin,
  assertWaitingPage,
  inSeconds,
  startSite,
} from "../../support/index.js";

const { anteroom } = await startSite();

const tokenIn = ({ jar, url, event }) =>
  jar.getCookiesSync(url).find(({ key }) => key === `anteroom_token_${event}`)?.value;

test("a script gets no place before guardFrom, so the first real visitor is first", async () => {
  const guardFrom = inSeconds(4);
  await anteroom.createEvent("later", { routes: ["/later/*"], ratePerMinute: 0, guardFrom });
  const script = anteroom.visitor("later");
  assert.partialDeepStrictEqual(await script.join(), { status: "SCHEDULED" });
  await script.navigate(`${API}/events/later/wait?return=/later/a`);
  assert.deepEqual([script.ticket, tokenIn(script)], [undefined, undefined]);
  assert.equal((await anteroom.stats("later")).joined, 0);

  await aSecondPast(guardFrom);
  await anteroom.patch("later", { ratePerMinute: 6000 });
  const first = await anteroom.visitor("later").enter();
  assert.equal((await anteroom.stats("later")).joined, 1);
  assert.equal(decodeJwt(first.token).via, "queue");
});

test("a finished event marks its tokens, and gives none while another guards its routes", async () => {
  const [routes, invites] = [["/members/*"], { secret: INVITE_SECRET, required: true }];
  await anteroom.createEvent("members", {
    routes,
    invites,
    priority: 1,
    guardUntil: inSeconds(-1),
  });
  const tokenAfterWaiting = async () => {
    const stranger = anteroom.visitor("members");
    await stranger.navigate(`${API}/events/members/wait?return=/about`);
    const [joined, renewed] = [await stranger.tryJoin(), await stranger.call("POST", "renew")];
    return tokenIn(stranger) ?? joined.json.token ?? renewed.json.token;
  };
  assert.equal(decodeJwt(await tokenAfterWaiting()).via, "off");

  await anteroom.createEvent("general", { routes, ratePerMinute: 0 });
  assert.equal(await tokenAfterWaiting(), undefined);
});

test("a visit to a site whose protection ends as a sale starts does not skip the sale's queue", async () => {
  const at = inSeconds(3);
  await anteroom.createEvent("site", { routes: ["/shop/*"], queueing: "atPeak", guardUntil: at });
  await anteroom.createEvent("drop", {
    routes: ["/shop/drop"],
    priority: 1,
    ratePerMinute: 0,
    guardFrom: at,
  });
  const visitor = anteroom.visitor("site");
  assertFromOrigin(await visitor.navigate("/shop/drop"));
  assert.match(visitor.jar.getCookieStringSync(visitor.url), /anteroom_visit_site/);

  await aSecondPast(at);
  assertWaitingPage(await visitor.navigate("/shop/drop"));
  assertFromOrigin(await visitor.navigate("/shop/shoes"));
});
