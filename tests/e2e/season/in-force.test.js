// What an event hands out after it has finished.

import assert from "node:assert/strict";
import { test } from "node:test";
import { decodeJwt } from "jose";
import { API, INVITE_SECRET, inSeconds, startSite } from "../../support/index.js";

const { anteroom } = await startSite();

const tokenIn = ({ jar, url, event }) =>
  jar.getCookiesSync(url).find(({ key }) => key === `anteroom_token_${event}`)?.value;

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
