// A site that queues only at a peak.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { decodeJwt } from "jose";
import { eventually, startSite } from "../../support/index.js";
import { assertFromOrigin, assertProblem, assertWaitingPage } from "../../support/index.js";

const { anteroom, origin } = await startSite();

const create = (event, settings) =>
  anteroom.createEvent(event, { routes: [`/${event}/*`], queueing: "atPeak", ...settings });
const untilStats = (event, stats) =>
  eventually(async () => assert.partialDeepStrictEqual(await anteroom.stats(event), stats));

async function walkIn(event) {
  const visitor = anteroom.visitor(event);
  const response = await visitor.navigate(`/${event}/`);
  assertFromOrigin(response);
  assert.deepEqual(response.redirects, []);
  return visitor;
}

describe("at peak only", { concurrency: true }, () => {
  test("under the limits nobody is redirected or refused, whatever the method or client", async () => {
    await create("quiet", { ratePerMinute: 60 });
    const forged = { "Anteroom-Token": "forged" };
    const clients = [
      {},
      forged,
      { "User-Agent": "Googlebot/2.1", Accept: "text/html" },
      { "Sec-Purpose": "prefetch" },
    ];
    for (const method of ["GET", "HEAD", "POST", "PUT", "DELETE"]) {
      for (const headers of clients) {
        const response = await anteroom.request("/quiet/hook", { method, headers });
        assertFromOrigin(response);
        assert.equal(response.headers["set-cookie"], undefined);
      }
    }
    for (const { headers } of origin.seen("/quiet/hook")) {
      assert.equal(decodeJwt(headers["anteroom-token"]).via, "visit");
    }

    const visitor = await walkIn("quiet");
    for (let page = 0; page < 20; page++) assertFromOrigin(await visitor.navigate("/quiet/more"));
    await untilStats("quiet", { browsing: 1, joined: 0, atPeak: false });
  });

  test("those who walked in fill the cap, until the origin releases them", async () => {
    await create("full", { maxActive: 2 });
    const [buyer] = [await walkIn("full"), await walkIn("full")];
    await untilStats("full", { browsing: 2, atPeak: true });
    const next = anteroom.visitor("full");
    await eventually(async () => assertProblem(await next.request("/full/api"), 429));
    assertWaitingPage(await next.navigate("/full/"));

    origin.on("/full/pay", (_, response) =>
      response.writeHead(200, { "Anteroom-Release": "1" }).end(),
    );
    assert.equal(
      (await buyer.request("/full/pay", { method: "POST" })).headers["anteroom-release"],
      undefined,
    );
    await next.untilAdmitted();
    assertProblem(await buyer.request("/full/api"), 429);
  });
});
