// `anteroom/verify` inside a Worker, without Node's modules.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { test } from "node:test";
import { builtWorker } from "../../../scripts/lib/project.js";
import { startAnteroom } from "../../support/index.js";
import { temporaryFolder } from "../../support/programs/make.js";
import { run } from "../../support/programs/programs.js";
import { VECTORS, startKeyServer } from "../../support/shop/vectors.js";

/** Bundles the shop and returns its modules. For this platform, a Node import fails the bundling. */
async function shopModules(t) {
  const file = join(await temporaryFolder(t), "shop.js");
  const flags = ["--bundle", "--format=esm", "--platform=neutral", `--outfile=${file}`];
  await run(["esbuild", "tests/support/workers/kit-worker.js", ...flags]);
  return { "shop.js": file };
}

test("it reaches the verdict of every test vector", async (t) => {
  const keyServer = await startKeyServer(t);
  const services = [{ name: "worker", modules: await shopModules(t) }];
  const shop = await startAnteroom({
    worker: { ...builtWorker(), objects: {}, compatibilityFlags: [], services },
    env: { ANTEROOM_URL: keyServer.url, EVENT: VECTORS.events.join(",") },
  });
  t.after(shop.stop);

  for (const { why, token, claims } of VECTORS.vectors) {
    const { json } = await shop.request("/", { headers: { "Anteroom-Token": token } });
    assert.deepEqual(json && { aud: json.aud, sid: json.sid, via: json.via }, claims ?? null, why);
  }
});

test("it verifies, holds, sets the stock and releases through a service binding", async (t) => {
  const worker = builtWorker();
  const services = [
    { name: "worker", modules: await shopModules(t), calls: ["anteroom"] },
    { name: "anteroom", classes: Object.values(worker.objects) },
  ];
  const secret = randomBytes(32).toString("hex");
  const site = await startAnteroom({
    worker: { ...worker, services },
    env: { ANTEROOM_URL: "https://shop.invalid", EVENT: "sale", SECRET: secret },
  });
  t.after(site.stop);

  await site.createEvent("sale", { originAccess: { secret } });
  const visitor = await site.visitor("sale").enter();
  assert.partialDeepStrictEqual((await visitor.request("/")).json, { aud: "sale", via: "queue" });
  const order = await visitor.request("/", { method: "POST" });
  assert.deepEqual(order.json, { held: true, heldAfterRelease: false });
  assert.equal((await site.stats("sale")).released, 1);
  assert.equal((await site.admin("GET", "/events/sale")).json.stock, 41);
});
