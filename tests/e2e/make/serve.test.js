// `make serve`: the release build on its own.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  API,
  STILL,
  Visitor,
  assertFromOrigin,
  eventually,
  request,
  startOrigin,
} from "../../support/index.js";
import { startMake, temporaryFolder } from "../../support/programs/make.js";

test("make serve dies with make, and carries on from its state folder", async (t) => {
  const origin = await startOrigin();
  t.after(origin.stop);
  const settings = { STATE: await temporaryFolder(t), ORIGIN: origin.url, ADMIN_TOKEN: "test" };
  const first = await startMake(t, "serve", settings);
  const headers = { Authorization: "Bearer test" };
  await request(first.url, `${API}/admin/events/sale`, { method: "PUT", headers, json: STILL });
  const { ticket } = await new Visitor(first.url, "sale").join();
  assertFromOrigin(await request(first.url, "/"));

  await first.stop("SIGKILL");
  await eventually(() => assert.rejects(request(first.url, "/"), { code: "ECONNREFUSED" }));

  const second = await startMake(t, "serve", settings);
  const visitor = Object.assign(new Visitor(second.url, "sale", { jar: null }), { ticket });
  assert.equal((await visitor.poll()).position, 1);
});
