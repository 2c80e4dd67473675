// Codes, rotating sessions, sweeps, links, visits and staff outlast a deploy. `tests/releases/play-controls.js`
// is the first half of this sale.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { RELEASES, openRelease, recordOf } from "../../releases/open.js";
import { fakeSecret } from "../../releases/secrets.js";
import { assertFromOrigin, assertNotice, assertProblem, eventually } from "../../support/index.js";
import { untilAdmitted } from "../../support/sale.js";
import { auditLog, useLink, withToken } from "../../support/team.js";

const from = (address) => ({ "CF-Connecting-IP": address });

async function assertAnswerKept({ anteroom, answers }, path) {
  assert.deepEqual((await anteroom.admin("GET", path)).json, answers[`/admin${path}`]);
}

for (const release of RELEASES.filter((name) => recordOf(name).issued)) {
  const open = (t) => openRelease(t, release);

  describe(`after an upgrade from ${release}`, { concurrency: 2 }, () => {
    test("codes keep their uses, their holders and their revocations", async (t) => {
      const site = await open(t);
      const { anteroom } = site;
      await assertAnswerKept(site, "/events/coded/codes/stats");
      const join = (code, key) =>
        anteroom.visitor("coded").tryJoin({ code }, key && { "Idempotency-Key": key });
      const { solo } = site.cast("coded");

      assert.equal((await join("once", "solo")).json.reference, (await solo.poll()).reference);
      assertProblem(await join("once"), 403, "code_used_up");
      assertProblem(await join("leaked"), 403, "invalid_code");
      for (const code of ["fresh", "FANCLUB"]) assert.equal((await join(code)).status, 200);
      assertProblem(await join("FANCLUB"), 403, "code_used_up");

      const json = { code: "once" };
      assert.partialDeepStrictEqual(
        (await anteroom.admin("POST", "/events/coded/codes/lookup", { json })).json,
        { uses: 1, used: 1, references: [solo.standing.reference] },
      );
      const { text } = await anteroom.admin("GET", "/events/coded/codes");
      const rows = text.replaceAll('"', "").trim().split("\r\n").slice(1);
      assert.deepEqual(rows, ["Fan-Club,2", "fresh,1", "leaked,0", "once,1"]);
    });

    test("a rotating session goes on in its browser, and its copy stays out", async (t) => {
      const { anteroom, cast, verify } = await open(t);
      const { shopper, copy } = cast("single");
      const { sid } = await verify(shopper.before.token, "single");
      assertFromOrigin(await shopper.navigate("/single/a"));
      assert.equal((await verify((await shopper.renew()).token, "single")).sid, sid);
      assertNotice(await copy.navigate("/single/a"), 409, "elsewhere");
      assert.partialDeepStrictEqual(await anteroom.stats("single"), { active: 1, forks: 1 });
    });

    test("a sweep holds until it is lifted, and networks keep their counts", async (t) => {
      const site = await open(t);
      const { anteroom, answers } = site;
      await assertAnswerKept(site, "/events/swept/networks");
      const { script, pardoned } = site.cast("swept");
      assert.equal((await script.poll()).reason, "blocked");
      assert.equal((await pardoned.poll()).status, "QUEUED");
      const joining = anteroom.visitor("swept").tryJoin(undefined, from("192.0.2.9"));
      assertProblem(await joining, 403, "blocked");

      const [{ id }] = answers["/admin/events/swept/networks"].sweeps;
      await anteroom.admin("DELETE", `/events/swept/sweeps/${id}`);
      await eventually(async () => (await script.poll()).status === "QUEUED");
    });

    test("what has moved stays moved, and a link works once", async (t) => {
      const { anteroom, cast, issued } = await open(t);
      const { oldShopper, shopper, first, laptop, phone } = cast("desk");
      const use = (visitor, name) => useLink(visitor, anteroom.url + issued.links[name]);
      for (const left of [oldShopper, laptop]) assert.equal((await left.poll()).reason, "moved");
      assertProblem(await oldShopper.request("/desk/a", { method: "POST" }), 429);
      assertFromOrigin(await shopper.navigate("/desk/a"));
      assert.partialDeepStrictEqual(await phone.poll(), phone.before.standing);

      const tablet = anteroom.visitor("desk");
      for (const name of ["usedMove", "usedPass"]) {
        assertNotice(await use(tablet, name), 410, "used");
      }
      assert.equal((await use(phone, "usedMove")).status, 303);
      assert.equal((await use(tablet, "move")).status, 303);
      assert.partialDeepStrictEqual(await tablet.poll(), first.before.standing);
    });

    test("the holders of passes go first, whether they used them before or after", async (t) => {
      const { anteroom, cast, issued } = await open(t);
      const { first, caller } = cast("desk");
      const newcomer = anteroom.visitor("desk");
      const { headers } = await useLink(newcomer, anteroom.url + issued.links.pass);
      for (const visitor of [first, caller, newcomer]) await visitor.poll();

      await anteroom.admit("desk", { count: 2 });
      await untilAdmitted(caller);
      assert.equal((await newcomer.navigate(headers.location)).path, "/desk/seats");
      assert.equal((await first.poll()).status, "QUEUED");
      const path = `/events/desk/visitors/${caller.standing.reference}`;
      assert.partialDeepStrictEqual((await anteroom.admin("GET", path)).json.story, [
        { what: "passIssued" },
        { what: "passUsed" },
      ]);
    });

    test("the report keeps its figures and its timeline", async (t) => {
      const { anteroom, answers } = await open(t);
      const { joined, admitted, waitMs, peaks, timeline } = answers["/admin/events/desk/report"];
      const { json } = await anteroom.admin("GET", "/events/desk/report");
      assert.partialDeepStrictEqual(json, { joined, admitted, waitMs, peaks, timeline });
    });

    test("a visit outlasts a pause, and pacing remembers its trouble", async (t) => {
      const { anteroom, answers, cast } = await open(t);
      const { slowedSince } = answers["/admin/events/site/stats"];
      assert.equal((await anteroom.stats("site")).slowedSince, slowedSince);
      await anteroom.patch("site", { state: "paused" });
      assertFromOrigin(await cast("site").browser.request("/site/basket"));
      assertProblem(await anteroom.request("/site/basket"), 429);
    });

    test("a token from an event that is off is renewed as one session", async (t) => {
      const { cast, verify } = await open(t);
      const { walker } = cast("off");
      const { sid } = await verify(walker.before.token, "off");
      assert.equal((await verify((await walker.renew()).token, "off")).sid, sid);
    });

    test("named tokens keep their roles and limits, and a revoked one stays revoked", async (t) => {
      const site = await open(t);
      const { anteroom, issued } = site;
      await assertAnswerKept(site, "/tokens");
      const as = (name) => withToken(anteroom, issued.tokens[name]);
      assertProblem(await as("revoked")("GET", "/me"), 401);
      assert.equal((await as("reader")("GET", "/events/sale")).status, 200);
      assertProblem(await as("reader")("POST", "/events/desk/passes", {}), 403);
      assert.equal((await as("support")("POST", "/events/desk/passes", {})).status, 200);
      assertProblem(await as("promoter")("GET", "/events/sale"), 403);

      const paused = await as("promoter")("PATCH", "/events/tour", { state: "paused" });
      assert.equal(paused.json.applied, site.answers["/admin/events/tour"].applied);
      assertProblem(await anteroom.request("/tour/oslo/buy"), 429);
      const headers = { "X-Monitor": fakeSecret("monitors") };
      assertFromOrigin(await anteroom.request("/event.php?id=7", { headers }));
    });

    test("the audit log is whole, and an entry that was on its way arrives unasked", async (t) => {
      const { anteroom, issued } = await open(t);
      await eventually(async () => {
        const log = await auditLog(anteroom);
        assert.deepEqual(log.slice(0, issued.audit.length), issued.audit);
        assert.partialDeepStrictEqual(log.slice(issued.audit.length), [
          { action: "admit", event: "coded" },
          { action: "patch", event: "unconfirmed" },
        ]);
      });
    });
  });
}
