// The Worker's secrets: it publishes none, and admits nobody without them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { API, assertNotice, assertProblem, startSite } from "../../support/index.js";

const { anteroom, origin } = await startSite();
const secrets = { ...anteroom.env };

test("the JWKS holds only the public half of each key", async () => {
  const [{ d, ...publicHalf }] = JSON.parse(secrets.SIGNING_KEYS).keys;
  const response = await anteroom.request(`${API}/jwks.json`);

  assert.partialDeepStrictEqual(response.json, { keys: [publicHalf] });
  assert.ok(!response.text.includes(d));
});

for (const name of ["ADMIN_TOKEN", "SIGNING_KEYS"]) {
  test(`without ${name}, the Worker says so and admits nobody`, async (t) => {
    await anteroom.createEvent("sale", { routes: ["/tickets/*"] });
    await anteroom.restart({ [name]: undefined });
    t.after(() => anteroom.restart(secrets));

    for (const response of [
      await anteroom.visitor("sale").call("POST", "join"),
      await anteroom.request("/tickets/a"),
      await anteroom.admin("GET", "/events"),
    ]) {
      assertProblem(response, 503, "missing_secret");
      assert.match(response.json.detail, new RegExp(name));
    }
    assertNotice(await anteroom.visitor("sale").navigate("/tickets/a"), 503, "setup");
    assert.deepEqual(origin.seen("/tickets/a"), []);
  });
}

test("with unusable signing keys, the Worker says so without repeating them", async () => {
  await anteroom.restart({ SIGNING_KEYS: '{"keys": "hunter2"}' });
  const response = await anteroom.visitor("sale").call("POST", "join");

  assertProblem(response, 503);
  assert.match(response.json.detail, /SIGNING_KEYS/);
  assert.doesNotMatch(response.text, /hunter2/);
});
