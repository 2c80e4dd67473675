// A stranger's body takes memory only for what has arrived, and Wasm never gives memory back.

import assert from "node:assert/strict";
import { test } from "node:test";
import { API, NAVIGATION, STILL, open, sleep, startAnteroom } from "../../support/index.js";
import { meteredWorker } from "../../support/workers/wrapped.js";

const MIB = 2 ** 20;
/** A form that cannot be held is sent on to the waiting page. */
const NOT_HELD = 303;
const FORM = "application/x-www-form-urlencoded";
const MULTIPART = "multipart/form-data; boundary=x";

/** Resolves to how many MiB the Wasm's memory has grown by during `load`. */
async function growthDuring(t, load) {
  const anteroom = await startAnteroom({ worker: meteredWorker() });
  t.after(anteroom.stop);
  await anteroom.createEvent("sale", { ...STILL, routes: ["/tickets/*", "/event.php?id=7"] });
  const visitor = anteroom.visitor("sale");
  await visitor.navigate("/tickets/a");
  const post = (path, type, body) => {
    const headers = { ...NAVIGATION, "Sec-Fetch-Site": "same-origin", "Content-Type": type };
    return visitor.request(path, { method: "POST", headers, body });
  };
  const memory = async () => (await anteroom.request("/_wasm")).json;

  const before = await memory();
  await load({ anteroom, post });
  const after = await memory();
  assert.equal(after.instances, before.instances);
  t.diagnostic(`${(after.bytes - before.bytes) / MIB} MiB`);
  return (after.bytes - before.bytes) / MIB;
}

const twenty = (send) => Promise.all(Array.from({ length: 20 }, send));

test("8 MB of empty fields are answered without being kept", async (t) => {
  const growth = await growthDuring(t, async ({ post }) => {
    for (const path of ["/tickets/buy", "/event.php"]) {
      for (const fields of [4_000_000, 700_000]) {
        assert.equal((await post(path, FORM, "a&".repeat(fields))).status, NOT_HELD);
      }
    }
  });
  assert.ok(growth < 6, `${growth} MiB`);
});

test("twenty uploads of 8 MB are all held, without their files", async (t) => {
  const part = (names, text) =>
    `--x\r\nContent-Disposition: form-data; ${names}\r\n\r\n${text}\r\n`;
  const body = `${part('name="photo"; filename="me.png"', "a".repeat(8e6))}${part('name="seat"', "row-17")}--x--\r\n`;
  const growth = await growthDuring(t, async ({ post }) => {
    for (const page of await twenty(() => post("/tickets/buy", MULTIPART, body))) {
      assert.match(page.text, /row-17/);
    }
  });
  assert.ok(growth < 6, `${growth} MiB`);
});

test("twenty large forms of text stay within the isolate's budget", async (t) => {
  const body = `note=${"%41".repeat(500_000)}`;
  const growth = await growthDuring(t, async ({ post }) => {
    for (const path of ["/tickets/buy", "/event.php?x"]) {
      for (const page of await twenty(() => post(path, FORM, `id=7&${body}`))) {
        assert.ok([429, NOT_HELD].includes(page.status), String(page.status));
      }
    }
  });
  assert.ok(growth < 32, `${growth} MiB`);
});

test("joins that declare 512 KiB and send a byte take next to nothing, and stop no other", async (t) => {
  const growth = await growthDuring(t, async ({ anteroom }) => {
    const options = { method: "POST", headers: { "Content-Length": 512 * 1024 } };
    const stalled = Array.from({ length: 250 }, () =>
      open(anteroom.url, `${API}/events/sale/join`, options),
    );
    for (const request of stalled) request.on("error", () => {}).write("{");
    await sleep(1500);
    assert.equal((await anteroom.visitor("sale").join({})).status, "QUEUED");
    for (const request of stalled) request.destroy();
  });
  assert.ok(growth < 4, `${growth} MiB`);
});
