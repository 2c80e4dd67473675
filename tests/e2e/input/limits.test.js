// Each stated limit takes a request at its edge, and refuses one past it by name.

import assert from "node:assert/strict";
import { once } from "node:events";
import { json as readJson } from "node:stream/consumers";
import { test } from "node:test";
import { API, assertProblem, open, startSite } from "../../support/index.js";

const MAX_BODY_BYTES = 512 * 1024;

const { anteroom } = await startSite();

const put = (event, options) => anteroom.admin("PUT", `/events/${event}`, options);
const list = (length, item) => Array.from({ length }, (_, index) => item(index));

test("a body may be 512 KiB and no more", async () => {
  const body = '{"ratePerMinute": 1}'.padEnd(MAX_BODY_BYTES);
  assert.equal((await put("large", { body })).status, 200);

  const headers = { Connection: "close" };
  assertProblem(await put("larger", { body: `${body} `, headers }), 413, "body_too_large");
  assertProblem(await anteroom.admin("GET", "/events/larger"), 404);
});

for (const framing of [{ "Transfer-Encoding": "chunked" }, { "Content-Length": 2 ** 30 }]) {
  const [header] = Object.keys(framing);

  test(`an oversized body sent with ${header} is refused before it ends`, async (t) => {
    const headers = { ...framing, Authorization: `Bearer ${anteroom.env.ADMIN_TOKEN}` };
    const request = open(anteroom.url, `${API}/admin/events/endless`, { method: "PUT", headers });
    t.after(() => request.destroy());
    request.write(" ".repeat(MAX_BODY_BYTES + 1));

    const [response] = await once(request, "response");
    assert.equal(response.statusCode, 413);
    assert.equal((await readJson(response)).code, "body_too_large");
  });
}

const LISTS = {
  routes: [200, (count) => ({ routes: list(count, (index) => `/shop/${index}/*`) })],
  cidrs: [500, (count) => ({ bypass: { cidrs: list(count, (index) => `fd00:${index}::/32`) } })],
};

for (const [name, [limit, settings]] of Object.entries(LISTS)) {
  test(`an event may have ${limit} ${name} and no more`, async () => {
    await anteroom.createEvent(name, settings(limit));

    const refusal = await put(name, { json: { ratePerMinute: 1, ...settings(limit + 1) } });
    assertProblem(refusal, 422, "invalid_settings");
    assert.match(refusal.json.detail, new RegExp(`${name}.*${limit}`));
  });
}
