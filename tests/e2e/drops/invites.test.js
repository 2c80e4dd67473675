// Invites: one live place for each member, and what an operator can do about one.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { decodeJwt } from "jose";
import {
  INVITE_SECRET,
  NAVIGATION,
  STILL,
  TURNSTILE,
  assertFromOrigin,
  assertProblem,
  eventually,
  makeInvite,
  startAnteroom,
  startSite,
} from "../../support/index.js";

const { anteroom } = await startSite();

/** Creates an event for members, and resolves to what makes the body of a member's join. */
async function forMembers(event, { invites, ...settings } = {}) {
  invites = { secret: INVITE_SECRET, required: true, ...invites };
  await anteroom.createEvent(event, { routes: [`/${event}/*`], invites, ...settings });
  return async (sub, claims) => ({ invite: await makeInvite(event, sub, claims) });
}

describe("an invite", { concurrency: true }, () => {
  test("buys one place, even with 20 joins at once", async () => {
    const as = await forMembers("rush", STILL);
    const body = await as("m1");
    const joins = Array.from({ length: 20 }, () => anteroom.visitor("rush").join(body));
    for (const { position } of await Promise.all(joins)) assert.equal(position, 1);
    assert.equal((await anteroom.stats("rush")).joined, 1);
  });

  test("gets its place back in another browser, also after a restart", async (t) => {
    const own = await startAnteroom();
    t.after(() => own.stop());
    await own.createEvent("back", { ...STILL, invites: { secret: INVITE_SECRET } });
    const join = async (sub) => own.visitor("back").join({ invite: await makeInvite("back", sub) });
    for (const sub of ["m1", "m2", "m3"]) await join(sub);
    await own.restart();
    assert.equal((await join("m2")).position, 2);
  });

  test("names the member in the token, with one session for all their browsers", async () => {
    const as = await forMembers("named");
    const first = decodeJwt((await anteroom.visitor("named").enter(await as("m/1 é"))).token);
    const second = decodeJwt((await anteroom.visitor("named").enter(await as("m/1 é"))).token);
    assert.deepEqual([second.sub, second.sid], ["m/1 é", first.sid]);
    const { status, sid, sessions } = await anteroom.subject("named", "m/1 é");
    assert.deepEqual([status, sid, sessions], ["ADMITTED", first.sid, 1]);
  });

  test("is not needed again with a ticket, and another member's gets its own place", async () => {
    const as = await forMembers("shared", STILL);
    const browser = anteroom.visitor("shared");
    await browser.join(await as("m1"));
    assert.equal((await browser.join()).position, 1);
    assert.equal((await browser.join(await as("m2"))).position, 2);
  });

  test("that is missing or bad is refused by cause, and takes no place", async () => {
    const as = await forMembers("bad");
    for (const [body, code] of [
      [undefined, "invite_required"],
      [{ invite: "not a JWT" }, "invalid_invite"],
      [await as("m1", { secret: "another".repeat(5) }), "invalid_invite"],
      [await as("m1", { aud: "another" }), "invalid_invite"],
      [await as("m1", { exp: undefined }), "invalid_invite"],
      [await as("m1", { nbf: 4e9 }), "invalid_invite"],
      [await as("m".repeat(257)), "invalid_invite"],
      [await as("m1", { exp: 1e9 }), "expired_invite"],
    ]) {
      assertProblem(await anteroom.visitor("bad").tryJoin(body), 403, code);
    }
    assert.equal((await anteroom.stats("bad")).joined, 0);
  });

  test("is optional unless required, and may name several events", async () => {
    const as = await forMembers("optional", { ...STILL, invites: { required: false } });
    await anteroom.visitor("optional").join();
    await anteroom.visitor("optional").join(await as("m1", { aud: ["another", "optional"] }));
    assert.equal((await anteroom.subject("optional", "m1")).position, 2);
  });

  test("is fetched from loginUrl by a navigation, and comes back in a cookie", async () => {
    const as = await forMembers("members", { invites: { loginUrl: "/login?next={return}" } });
    const visitor = anteroom.visitor("members");
    const path = "/members/a?x=1&y=%2B";
    const holding = ({ invite }) =>
      visitor.jar.setCookie(`anteroom_invite_members=${invite}`, anteroom.url);
    const assertSentToLogin = async () => {
      const { status, headers } = await visitor.request(path, { headers: NAVIGATION });
      assert.equal(status, 302);
      const login = new URL(headers.location, anteroom.url);
      assert.deepEqual(
        [login.pathname, login.searchParams.get("next")],
        ["/login", anteroom.url + path],
      );
    };
    await eventually(assertSentToLogin);
    await holding(await as("m1", { exp: 1e9 }));
    await assertSentToLogin();
    await holding(await as("m1"));
    assertFromOrigin(await visitor.navigate(path));
  });

  test("buys no more than maxSessions", async () => {
    const as = await forMembers("twice", { invites: { maxSessions: 2 } });
    for (let visit = 0; visit < 2; visit++) {
      await (await anteroom.visitor("twice").enter(await as("m1"))).leave();
    }
    assertProblem(await anteroom.visitor("twice").tryJoin(await as("m1")), 403, "session_limit");
  });

  test("of a blocked member loses its session, and is refused until the block is lifted", async () => {
    const as = await forMembers("block");
    const member = await anteroom.visitor("block").enter(await as("m1"));
    assert.equal((await anteroom.block("block", "m1")).blocked, true);
    assert.equal((await anteroom.stats("block")).active, 0);
    await eventually(async () => assertProblem(await member.request("/block/a"), 429));
    assertProblem(await anteroom.visitor("block").tryJoin(await as("m1")), 403, "blocked");

    assert.equal((await anteroom.unblock("block", "m1")).blocked, false);
    assert.equal((await anteroom.visitor("block").join(await as("m1"))).status, "QUEUED");
  });

  test("of a member blocked while waiting never gets in", async () => {
    const as = await forMembers("void", { ratePerMinute: 0 });
    const member = anteroom.visitor("void");
    await member.join(await as("m1"));
    await anteroom.block("void", "m1");
    await anteroom.admit("void", { count: 1 });
    const { status, reason } = await member.pollUntil(({ status }) => status !== "QUEUED");
    assert.deepEqual([status, reason], ["EXPIRED", "blocked"]);
  });

  test("can be blocked before it is used, and a reset forgets that", async () => {
    const as = await forMembers("forget");
    await anteroom.block("forget", "m1");
    assertProblem(await anteroom.visitor("forget").tryJoin(await as("m1")), 403, "blocked");
    await anteroom.reset("forget");
    assertProblem(
      await anteroom.admin("GET", "/events/forget/subjects/m1"),
      404,
      "unknown_subject",
    );
  });

  test("secret that is weak is refused, with its cause", async () => {
    const json = { ratePerMinute: 1, invites: { secret: "x".repeat(31) } };
    const refusal = await anteroom.admin("PUT", "/events/weak", { json });
    assertProblem(refusal, 422, "invalid_settings");
    assert.match(refusal.json.detail, /invites\.secret.*weak.*32/);
  });

  test("secret is never returned, and stays when it is left out", async () => {
    const as = await forMembers("kept", { turnstile: TURNSTILE });
    const views = [
      await anteroom.patch("kept", { invites: { maxSessions: 1 } }),
      await anteroom.createEvent("kept", {
        invites: { required: true },
        turnstile: { siteKey: "k" },
      }),
      (await anteroom.admin("GET", "/events")).json,
      await anteroom.summary("kept"),
    ];
    assert.doesNotMatch(JSON.stringify(views), new RegExp(`${INVITE_SECRET}|${TURNSTILE.secret}`));
    // The invite is checked first, so only a good one gets as far as the challenge.
    assertProblem(
      await anteroom.visitor("kept").tryJoin(await as("m1")),
      403,
      "challenge_required",
    );
  });
});
