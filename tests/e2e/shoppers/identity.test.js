// Who a visitor is, when their invite, ticket and token do not all say the same.

import assert from "node:assert/strict";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { decodeJwt } from "jose";
import {
  INVITE_SECRET,
  STILL,
  assertFromOrigin,
  assertProblem,
  assertWaitingPage,
  createBoard,
  eventually,
  inSeconds,
  makeInvite,
  startSite,
} from "../../support/index.js";

const { anteroom, origin } = await startSite();

const guard = (event, settings) =>
  anteroom.createEvent(event, {
    routes: [`/${event}/*`],
    invites: { secret: INVITE_SECRET },
    ...settings,
  });
const lastClaims = () => decodeJwt(origin.requests.at(-1).headers["anteroom-token"]);

async function signIn({ event, jar }, member) {
  jar.setCookieSync(`anteroom_invite_${event}=${await makeInvite(event, member)}`, anteroom.url);
}

test("a guest who signs in as rank 1 is first, whether their page polls or reloads", async () => {
  const board = await createBoard(anteroom, "club");
  await board.import("member,score\nm1,3\nm2,2\nm3,1");
  await guard("club", {
    ...STILL,
    order: "ranked",
    board: "club",
    drawAt: inSeconds(-1),
    opensAt: inSeconds(3600),
  });
  const [polls, reloads] = [anteroom.visitor("club"), anteroom.visitor("club")];
  assert.partialDeepStrictEqual(await eventually(() => polls.join()), { position: 4, guest: true });
  assert.match((await reloads.navigate("/club/a")).text, />You’re queuing as a guest/);

  await signIn(polls, "m1");
  await signIn(reloads, "m2");
  assert.partialDeepStrictEqual(await polls.poll(), { position: 1, rank: 1 });
  assert.match((await reloads.navigate("/club/a")).text, />You’re queuing with your rank, 2\./);
  assert.equal((await reloads.poll()).guest, undefined);
});

test("a guest who signs in at the checkout goes on in the same session, as the member", async () => {
  await guard("checkout");
  const shopper = await anteroom.visitor("checkout").enter();
  await anteroom.patch("checkout", { state: "paused" });
  await signIn(shopper, "ada");

  assertFromOrigin(await shopper.request("/checkout/pay", { method: "POST" }));
  assert.partialDeepStrictEqual(lastClaims(), { sub: "ada", sid: decodeJwt(shopper.token).sid });
  assert.partialDeepStrictEqual(await anteroom.subject("checkout", "ada"), { sessions: 1 });
});

test("a second member on one browser queues as themselves, and the first keeps their session", async () => {
  await guard("shared", { maxActive: 1 });
  const browser = anteroom.visitor("shared");
  await signIn(browser, "ada");
  assertFromOrigin(await browser.navigate("/shared/a"));
  const { sid } = lastClaims();

  await signIn(browser, "bob");
  assertProblem(await browser.request("/shared/a"), 429);
  assertProblem(await browser.call("POST", "renew"), 401, "invalid_token");
  assertWaitingPage(await browser.navigate("/shared/a"));
  assert.equal((await anteroom.subject("shared", "bob")).status, "QUEUED");
  browser.jar.setCookieSync("anteroom_invite_shared=; Max-Age=0", anteroom.url);
  assertWaitingPage(await browser.navigate("/shared/a"));

  await signIn(browser, "ada");
  assertFromOrigin(await browser.navigate("/shared/a"));
  assert.partialDeepStrictEqual(lastClaims(), { sub: "ada", sid });
});

test("blocking a guest by their token's sub ends their session", async () => {
  await guard("tout", { invites: null });
  const tout = await anteroom.visitor("tout").enter();
  await anteroom.block("tout", decodeJwt(tout.token).sub);

  assert.equal((await anteroom.stats("tout")).active, 0);
  await eventually(async () => assertProblem(await tout.request("/tout/a"), 429));
});

test("a good invite counts behind an expired one, and a token in a second Cookie line is seen", async () => {
  await guard("lines", { invites: { secret: INVITE_SECRET, required: true } });
  const invites = await Promise.all([{ exp: 1 }, {}].map((it) => makeInvite("lines", "m1", it)));
  const member = anteroom.visitor("lines", { jar: null });
  await member.join({}, { Cookie: invites.map((it) => `anteroom_invite_lines=${it}`).join("; ") });
  await member.untilAdmitted();

  // Node would join the lines itself.
  const { host, port } = new URL(anteroom.url);
  const lines = [`Host: ${host}`, "Cookie: cart=1", `Cookie: anteroom_token_lines=${member.token}`];
  const socket = connect(port, "127.0.0.1");
  socket.write(["GET /lines/a HTTP/1.1", ...lines, "Connection: close", "", ""].join("\r\n"));
  assert.match(await text(socket), /^HTTP\/1.1 200/);
  assert.equal(lastClaims().sub, "m1");
});
