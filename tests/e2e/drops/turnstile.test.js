// The bot check on a join, against a local siteverify.

import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import {
  SITEVERIFY_FAULTS,
  STILL,
  TURNSTILE,
  assertProblem,
  assertWaitingPage,
  eventually,
  startSite,
  startSiteverify,
} from "../../support/index.js";

const siteverify = await startSiteverify();
after(() => siteverify.stop());
const { anteroom } = await startSite({ env: siteverify.env });

/** Creates an event with a check, and resolves to what sends a new visitor's join to it. */
async function checked(event, turnstile) {
  const settings = { ...STILL, routes: [`/${event}/*`], turnstile: { ...TURNSTILE, ...turnstile } };
  await anteroom.createEvent(event, settings);
  return (token, headers) => anteroom.visitor(event).tryJoin({ turnstile: token }, headers);
}

describe("a bot check", { concurrency: true }, () => {
  test("sends the secret, the token and the address, and a token is good once", async () => {
    const join = await checked("once");
    const token = siteverify.solve();
    assert.equal((await join(token, { "CF-Connecting-IP": "192.0.2.7" })).json.position, 1);
    const [{ secret, remoteip }] = siteverify.asked(token);
    assert.deepEqual([secret, remoteip], [TURNSTILE.secret, "192.0.2.7"]);
    assertProblem(await join(token), 403, "challenge_failed");
  });

  test("cannot be skipped by a join or by a navigation", async () => {
    const join = await checked("skip");
    assertProblem(await join(undefined), 403, "challenge_required");
    assertProblem(await join("made up"), 403, "challenge_failed");
    await eventually(async () =>
      assertWaitingPage(await anteroom.visitor("skip").navigate("/skip/a")),
    );
    assert.equal((await anteroom.stats("skip")).joined, 0);
    assert.equal((await anteroom.summary("skip")).turnstileSiteKey, TURNSTILE.siteKey);
  });

  test("is not repeated for a live ticket", async () => {
    await checked("again");
    const visitor = anteroom.visitor("again");
    await visitor.join({ turnstile: siteverify.solve() });
    assert.equal((await visitor.join()).position, 1);
  });

  test("counts only if solved on this host or a listed one", async () => {
    const join = await checked("hosts", { hostnames: ["shop.example"] });
    assert.equal((await join(siteverify.solve({ hostname: "shop.example" }))).status, 200);
    assertProblem(
      await join(siteverify.solve({ hostname: "other.example" })),
      403,
      "challenge_failed",
    );
  });

  test("with a wrong secret is the operator's fault, not the visitor's", async () => {
    const join = await checked("secret", { secret: "wrong" });
    assertProblem(await join(siteverify.solve()), 503, "misconfigured");
  });

  for (const [index, fault] of SITEVERIFY_FAULTS.entries()) {
    test(`is retried once after ${fault}, and a second lets nobody in`, async () => {
      const join = await checked(`fault-${index}`);
      assert.equal((await join(siteverify.solve({ faults: [fault] }))).status, 200);

      const token = siteverify.solve({ faults: [fault, fault] });
      assertProblem(await join(token), 503, "unavailable");
      assert.equal(siteverify.asked(token).length, 2);
      assert.equal((await anteroom.stats(`fault-${index}`)).joined, 1);
    });
  }
});
