// Real RS256 assertions, checked by the runtime against keys that it fetches. `tests/edge/staff` has the other rules.

import assert from "node:assert/strict";
import { test } from "node:test";
import { API, assertProblem, startAnteroom } from "../../support/index.js";
import { ADMIN_HOST, startAccess } from "../../support/shop/access.js";

test("a sign-in holds through a rotation of the keys, and a forged one never does", async (t) => {
  const access = await startAccess(t);
  const anteroom = await startAnteroom({ env: access.env });
  t.after(anteroom.stop);
  await anteroom.admin("PUT", "/staff/ana@example.com", { json: { role: "reader" } });
  const me = (assertion) =>
    anteroom.request(`${API}/admin/me`, {
      headers: { Host: ADMIN_HOST, "Cf-Access-Jwt-Assertion": assertion },
    });

  const before = await access.sign("ana@example.com");
  assert.equal((await me(before)).json.role, "reader");
  assertProblem(
    await me(await access.sign("ana@example.com", { forged: true })),
    401,
    "unauthorized",
  );
  await access.rotate();
  for (const assertion of [await access.sign("ana@example.com"), before])
    assert.equal((await me(assertion)).json.name, "ana@example.com");
});
