// Freeing a slot: by the origin's header, by `leave`, and by the operator.

import assert from "node:assert/strict";
import { test } from "node:test";
import { decodeJwt } from "jose";
import {
  API,
  allAdmitted,
  eventually,
  startSite,
  statusesAfterPolling,
} from "../../support/index.js";

const { anteroom, origin } = await startSite();

const RELEASES = {
  header(event, token) {
    origin.on(`/${event}/checkout`, (_, response) => {
      response.writeHead(200, { "Anteroom-Release": "1" }).end();
    });
    const headers = { "Anteroom-Token": token };
    return anteroom.request(`/${event}/checkout`, { method: "POST", headers });
  },
  async leave(event, token) {
    const options = { method: "POST", headers: { "Anteroom-Token": token } };
    assert.equal((await anteroom.request(`${API}/events/${event}/leave`, options)).status, 204);
  },
  operator: (event, token) => anteroom.release(event, decodeJwt(token).sid),
};

for (const [event, release] of Object.entries(RELEASES)) {
  test(`releasing a slot twice by ${event} frees exactly one`, async () => {
    await anteroom.createEvent(event, { maxActive: 2, routes: [`/${event}/*`] });
    const [buyer, browser, next, last] = await anteroom.queue(event, 4);
    await allAdmitted([buyer, browser]);

    await Promise.all([release(event, buyer.token), release(event, buyer.token)]);
    await next.untilAdmitted();
    await release(event, buyer.token);

    assert.deepEqual(await statusesAfterPolling([last]), ["QUEUED"]);
    assert.partialDeepStrictEqual(await anteroom.stats(event), { active: 2, released: 1 });
  });
}

test("the origin's release header is for the gate, and does not reach the visitor", async () => {
  await anteroom.createEvent("private", { routes: ["/private/*"] });
  const { token } = await anteroom.visitor("private").enter();
  const response = await RELEASES.header("private", token);

  assert.equal(response.status, 200);
  assert.equal(response.headers["anteroom-release"], undefined);
  await eventually(async () => (await anteroom.stats("private")).active === 0);
});
