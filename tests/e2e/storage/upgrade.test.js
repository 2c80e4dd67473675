// A sale that a release began goes on after a deploy. `tests/releases/play.js` is its first half.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Webhook } from "standardwebhooks";
import { RELEASES, openRelease } from "../../releases/open.js";
import { WEBHOOK_SECRET, fakeSecret } from "../../releases/secrets.js";
import {
  API,
  HOUR,
  assertFromOrigin,
  assertProblem,
  assertWaitingPage,
  eventually,
} from "../../support/index.js";
import { untilAdmitted } from "../../support/sale.js";

const GUARDED = "/tickets/a";
const BEFORE_STAMPS = ["4d9e927", "355f63e"];

const bearer = (secret) => ({ Authorization: `Bearer ${secret}` });

/** Admits one at a time while all `visitors` poll, and returns the names of the first `count`. */
async function orderOfAdmission(anteroom, visitors, count = Object.keys(visitors).length) {
  const waiting = new Map(Object.entries(visitors));
  const [{ event }] = waiting.values();
  const pollAll = async () => {
    await Promise.all([...waiting.values()].map((visitor) => visitor.poll()));
    return [...waiting.keys()].filter((name) => waiting.get(name).standing.status === "ADMITTED");
  };
  assert.deepEqual(await pollAll(), []);

  const order = [];
  while (order.length < count) {
    await anteroom.admit(event, { count: 1 });
    const admitted = await eventually(async () => {
      const names = await pollAll();
      return names.length > 0 && names;
    });
    assert.equal(admitted.length, 1, `one slot let in ${admitted}`);
    order.push(admitted[0]);
    waiting.delete(admitted[0]);
  }
  return order;
}

/** Claims that each visitor is told what the release last told them, and not at a lower revision. */
async function assertStandingsKept(visitors) {
  for (const visitor of visitors) {
    const standing = await visitor.poll();
    assert.partialDeepStrictEqual(standing, visitor.before.standing);
    assert.ok(standing.revision >= visitor.before.revision);
  }
}

/** Claims that an operator's read has all that it had on the release. Fields may have been added. */
async function assertAnswerKept({ anteroom, answers }, path) {
  assert.partialDeepStrictEqual((await anteroom.admin("GET", path)).json, answers[`/admin${path}`]);
}

/** Waits for a message, and checks its signature. The library's own check goes by today's date. */
async function untilWebhook({ webhooks, now }, type, contact) {
  const isIt = (message) => message.type === type && message.data.contact === contact;
  const { headers, body, ...message } = await eventually(() => webhooks.find(isIt) ?? false);
  const [id, sentAt] = [headers["webhook-id"], new Date(headers["webhook-timestamp"] * 1000)];
  assert.equal(headers["webhook-signature"], new Webhook(WEBHOOK_SECRET).sign(id, sentAt, body));
  assert.ok(Math.abs(now() - sentAt) < 300_000);
  return { ...message, id };
}

for (const release of RELEASES) {
  const open = (t, options) => openRelease(t, release, options);

  describe(`after an upgrade from ${release}`, { concurrency: 2 }, () => {
    test("every event has its settings and its counts", async (t) => {
      const site = await open(t);
      const { events } = (await site.anteroom.admin("GET", "/events")).json;
      const ids = events.map(({ id }) => id).sort();
      const recorded = Object.keys(site.answers).map(
        (it) => it.match(/^\/admin\/events\/(\w+)$/)?.[1],
      );
      assert.deepEqual(ids, recorded.filter(Boolean).sort());
      for (const id of ids) await assertAnswerKept(site, `/events/${id}`);

      const counts = ["joined", "admitted", "released", "waiting", "active", "offered", "missed"];
      for (const id of ids.filter((id) => id !== "unconfirmed")) {
        const [stats, before] = [
          await site.anteroom.stats(id),
          site.answers[`/admin/events/${id}/stats`],
        ];
        for (const name of [...counts, "available", "ranked", "browsing"]) {
          assert.equal(stats[name], before[name], `${name} of ${id}`);
        }
      }
    });

    test("those who wait keep their positions, and a newcomer goes behind them", async (t) => {
      const { anteroom, cast } = await open(t);
      const sale = cast("sale");
      const line = Object.values(sale).slice(Object.keys(sale).indexOf("next"));
      await assertStandingsKept(line);
      assert.deepEqual(
        line.map(({ standing }) => standing.position),
        Array.from({ length: 44 }, (_, index) => index + 1),
      );

      assertWaitingPage(await sale.farBack.navigate(GUARDED));
      assert.equal((await sale.farBack.join()).position, 44);
      assert.equal((await anteroom.visitor("sale").join()).position, 45);
    });

    test("a slot is collected, the late go first, and the rest follow to the last", async (t) => {
      const { anteroom, cast, verify } = await open(t);
      const sale = cast("sale");
      const { hasSlot, noShow, missedTurn, next, crowd1, crowd2 } = sale;
      assert.equal((await hasSlot.poll()).status, "ADMITTED");
      const front = { crowd2, crowd1, next, missedTurn, noShow };
      const order = await orderOfAdmission(anteroom, front, 4);
      assert.deepEqual(order, ["noShow", "missedTurn", "next", "crowd1"]);

      await anteroom.patch("sale", { ratePerMinute: 6000 });
      const everyone = Object.values(sale).slice(Object.keys(sale).indexOf("shopper"));
      await Promise.all(everyone.map(untilAdmitted));
      const claims = await Promise.all(everyone.map(({ token }) => verify(token, "sale")));
      assert.equal(new Set(claims.map(({ sid }) => sid)).size, 49);
      const stats = await anteroom.stats("sale");
      assert.partialDeepStrictEqual(stats, { joined: 51, admitted: 51, active: 49, waiting: 0 });
    });

    test("a token passes the gate, renews and leaves, all as one session", async (t) => {
      const { anteroom, origin, cast, verify } = await open(t);
      const { shopper } = cast("sale");
      const { sid, sub, exp } = await verify(shopper.before.token, "sale");
      assertFromOrigin(await shopper.navigate(GUARDED));
      assert.equal(origin.seen(GUARDED)[0].headers["anteroom-token"], shopper.before.token);

      const renewed = await verify((await shopper.renew()).token, "sale");
      assert.partialDeepStrictEqual(renewed, { sid, sub });
      assert.ok(renewed.exp > exp);
      assert.equal((await verify((await shopper.poll()).token, "sale")).sid, sid);

      await shopper.leave();
      assert.partialDeepStrictEqual(await anteroom.stats("sale"), { active: 1, released: 2 });
    });

    test("cookies keep their names, and their values work in headers", async (t) => {
      const { anteroom, cast } = await open(t);
      const { shopper, hasSlot } = cast("sale");
      const names = (cookies) => cookies.map((cookie) => cookie.split("=")[0]).sort();
      const expected = ["anteroom_stamp_sale", "anteroom_ticket_sale", "anteroom_token_sale"];
      const issued = BEFORE_STAMPS.includes(release) ? expected.slice(1) : expected;
      assert.deepEqual(names(shopper.before.cookies.split("; ")), issued);
      const newcomer = await anteroom.visitor("sale").tryJoin();
      const admitted = await hasSlot.call("GET", "status");
      const cookies = [newcomer, admitted].flatMap(({ headers }) => headers["set-cookie"]);
      assert.deepEqual([...new Set(names(cookies))], expected);

      const { ticket, token } = shopper.before;
      const cookieless = Object.assign(anteroom.visitor("sale", { jar: null }), { ticket });
      assert.equal((await cookieless.poll()).status, "ADMITTED");
      assertFromOrigin(await anteroom.request(GUARDED, { headers: { "Anteroom-Token": token } }));
    });

    test("a pushed session is confirmed, and an operator can release it by its id", async (t) => {
      const { anteroom, cast, verify } = await open(t);
      const { pushed } = cast("sale");
      const before = await verify(pushed.before.token, "sale");
      const confirmed = await verify((await pushed.poll()).token, "sale");
      assert.deepEqual([before.pushed, confirmed.pushed], [true, undefined]);
      assert.equal(confirmed.sid, before.sid);

      assert.equal((await anteroom.release("sale", before.sid)).active, 1);
      assertProblem(await pushed.call("POST", "renew"), 401, "session_ended");
    });

    test("spent tickets stay spent, and an ended session's token stays refused", async (t) => {
      const { anteroom, cast, verify } = await open(t);
      const { ranOut, left } = cast("sale");
      await anteroom.admit("sale", { count: 2 });
      for (const visitor of [ranOut, left]) {
        const standing = await visitor.poll();
        assert.partialDeepStrictEqual(standing, { status: "EXPIRED", reason: "sessionEnded" });
      }

      await verify(left.before.token, "sale");
      const headers = { "Anteroom-Token": left.before.token };
      assertProblem(await anteroom.request(GUARDED, { headers }), 429, "admission_required");
      assertProblem(await left.call("POST", "renew", { headers }), 401, "session_ended");
    });

    test("an order to admit that is repeated counts once", async (t) => {
      const { anteroom } = await open(t);
      const order = (key) => anteroom.admit("sale", { count: 3 }, { "Idempotency-Key": key });
      assert.partialDeepStrictEqual(await order("first-wave"), { available: 1, offered: 1 });
      assert.partialDeepStrictEqual(await order("second-wave"), { available: 4, offered: 4 });
    });

    test("history keeps its minutes, and adds to the one that was running", async (t) => {
      const { anteroom, answers, cast } = await open(t);
      await untilAdmitted(cast("sale").hasSlot);
      const { minutes } = (await anteroom.admin("GET", "/events/sale/history")).json;
      const [finished, running] = answers["/admin/events/sale/history"].minutes;
      assert.partialDeepStrictEqual(minutes[0], finished);
      assert.partialDeepStrictEqual(minutes[1], { time: running.time, changes: running.changes });
      const total = (name) => minutes.reduce((sum, minute) => sum + minute[name], 0);
      assert.deepEqual(["joined", "admitted", "missed", "released"].map(total), [51, 5, 2, 1]);
    });

    test("a draw keeps its seed and places, and admits by them", async (t) => {
      const { anteroom, answers, cast } = await open(t);
      const { draw } = await anteroom.summary("draw");
      assert.match(draw.seed, /^[0-9a-f]{64}$/);
      assert.partialDeepStrictEqual(draw, answers["/events/draw"].draw);

      const { latecomer, ...entrants } = cast("draw");
      await assertStandingsKept([...Object.values(entrants), latecomer]);
      const place = (name) => entrants[name].before.standing.place;
      const drawn = Object.keys(entrants).sort((a, b) => place(a) - place(b));
      const order = await orderOfAdmission(anteroom, { latecomer, ...entrants });
      assert.deepEqual(order, [...drawn, "latecomer"]);
    });

    test("a ranked event admits by its frozen ranks, claimed before or after", async (t) => {
      const site = await open(t);
      const { anteroom, answers, invite } = site;
      const cast = site.cast("final");
      for (const sub of ["ada", "bo", "cy", "di", "eve", "fay"]) {
        await assertAnswerKept(site, `/events/final/subjects/${sub}`);
      }
      await assertStandingsKept(Object.values(cast));

      for (const sub of ["di", "ada"]) {
        cast[sub] = anteroom.visitor("final");
        await cast[sub].join({ invite: await invite("final", sub) });
      }
      const rank = (sub) => answers[`/admin/events/final/subjects/${sub}`].rank;
      const tied = ["cy", "di"].sort((a, b) => rank(a) - rank(b));
      const order = await orderOfAdmission(anteroom, cast);
      assert.deepEqual(order, ["ada", "bo", ...tied, "fay", "guest"]);
      assert.partialDeepStrictEqual(await anteroom.stats("final"), { joined: 6, missed: 0 });
    });

    test("members keep their places, sessions, limits and blocks", async (t) => {
      const site = await open(t);
      const { anteroom, invite, verify } = site;
      const cast = site.cast("club");
      for (const sub of Object.keys(cast)) {
        await assertAnswerKept(site, `/events/club/subjects/${sub}`);
      }
      await assertStandingsKept(Object.values(cast));
      assert.equal(cast.blocked.standing.reason, "blocked");
      assert.equal((await verify((await cast.inside.renew()).token, "club")).sub, "inside");

      const joinAfresh = async (sub) =>
        anteroom.visitor("club").tryJoin({ invite: await invite("club", sub) });
      assertProblem(await joinAfresh("blocked"), 403, "blocked");
      assertProblem(await joinAfresh("done"), 403, "session_limit");
      assert.partialDeepStrictEqual((await joinAfresh("waiter")).json, cast.waiter.before.standing);
      assert.equal((await anteroom.admit("club", { count: 1 })).joined, 4);
      await untilAdmitted(cast.waiter);
      assert.equal((await verify(cast.waiter.token, "club")).sub, "waiter");
    });

    test("a board keeps its scores, ties and receipts, and takes more", async (t) => {
      const site = await open(t);
      const { anteroom, invite } = site;
      await assertAnswerKept(site, "/boards/league");
      const write = (json, key) =>
        anteroom.request(`${API}/admin/boards/league/scores`, {
          method: "POST",
          headers: { ...bearer(fakeSecret("the board's origin")), "Idempotency-Key": key },
          json,
        });
      const repeat = await write({ member: "fay", add: 900 }, "match-1");
      assert.deepEqual(repeat.json, { score: 800, rank: 2, revision: 2 });
      const reused = await write({ member: "fay", add: 1 }, "match-1");
      assertProblem(reused, 422, "idempotency_key_reused");
      const tying = await write({ member: "eve", add: 200 }, "match-2");
      assert.deepEqual(tying.json, { score: 500, rank: 6, revision: 3 });

      const csv = (await anteroom.admin("GET", "/boards/league/scores")).text;
      assert.deepEqual(csv.trim().split(/\r?\n/).slice(1), [
        "1,ada,Ada,900",
        "2,fay,Fay,800",
        "3,bo,Bo,700",
        "4,di,Dí,500",
        "5,cy,Cy,500",
        "6,eve,,500",
      ]);
      const headers = { "Anteroom-Invite": await invite("league", "cy") };
      const { top, me } = (await anteroom.request(`${API}/boards/league`, { headers })).json;
      assert.deepEqual([top.length, me], [3, { rank: 5, name: "Cy", score: 500 }]);
    });

    test("a booked copy is of the board as it was at the booked time", async (t) => {
      const { anteroom } = await open(t, { afterSeconds: HOUR / 2 });
      const json = { member: "eve", set: 1000 };
      assert.equal((await anteroom.admin("POST", "/boards/league/scores", { json })).json.rank, 1);
      await eventually(async () => (await anteroom.stats("encore")).ranked === 6);
      const rank = async (sub) => (await anteroom.subject("encore", sub)).rank;
      const ranks = await Promise.all(["ada", "fay", "bo", "di", "cy", "eve"].map(rank));
      assert.deepEqual(ranks, [1, 2, 3, 4, 5, 6]);
    });

    test("a pending webhook is sent unasked, under its id, and joins the log", async (t) => {
      const site = await open(t);
      const { deliveries } = site.answers["/admin/events/sale/deliveries"];
      const pending = deliveries.find(({ state }) => state === "pending");
      assert.partialDeepStrictEqual(pending, { type: "visitor.called", lastStatus: 503 });
      const sent = await untilWebhook(site, "visitor.called", "noShow@example.com");
      assert.deepEqual([sent.id, sent.timestamp], [pending.id, pending.createdAt]);

      await eventually(async () => {
        const { json } = await site.anteroom.admin("GET", "/events/sale/deliveries");
        assert.equal(json.reminders, 3);
        for (const { id, type } of deliveries) {
          assert.partialDeepStrictEqual(json.deliveries, [{ id, type, state: "delivered" }]);
        }
      });
    });

    test("contacts are reminded as their times and turns come", async (t) => {
      const site = await open(t, { afterSeconds: 300 });
      await untilWebhook(site, "visitor.missed", "noShow@example.com");
      await site.anteroom.admit("sale", { count: 1 });
      await untilWebhook(site, "visitor.called", "next@example.com");
      await site.anteroom.patch("sale", { ratePerMinute: 6 });
      await untilWebhook(site, "visitor.turn_soon", "farBack@example.com");
    });

    test("a change that the Room never confirmed reaches it unasked", async (t) => {
      const { cast } = await open(t);
      await untilAdmitted(cast("unconfirmed").waiter);
    });

    test("an event's template and each of its secrets still work", async (t) => {
      const site = await open(t);
      const { anteroom, cast, invite } = site;
      const page = await cast("branded").waiter.navigate("/fete/a");
      assertWaitingPage(page);
      assert.match(page.text, /<title>Fête d.+été<\/title>\n.*>It's Gleich: 1<\/main>/);

      const joining = { invite: await invite("branded", "ada"), turnstile: "solved" };
      assert.equal((await anteroom.visitor("branded").join(joining)).position, 2);

      const get = (path, headers) => anteroom.request(path, { headers });
      const asOrigin = bearer(fakeSecret("the event's origin"));
      assert.equal((await get(`${API}/admin/events/branded/stats`, asOrigin)).json.joined, 2);

      const bypassing = { "X-Forwarded-For": "192.0.2.7" };
      assertProblem(await get("/fete/a", bypassing), 429, "admission_required");
      const asProxy = { "Anteroom-Proxy-Secret": fakeSecret("the proxy") };
      assertFromOrigin(await get("/fete/a", { ...bypassing, ...asProxy }));

      await anteroom.admin("POST", "/events/branded/deliveries/test");
      assert.equal((await untilWebhook(site, "webhook.test")).data.event, "branded");
    });
  });
}
