// `doctor EVENT`: is this sale ready?

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertEnds, runCommand } from "../../support/programs/command.js";
import { addColleague } from "../../support/team.js";
import { failedChecks, startShop } from "./shop.js";

const [PAST, SOON, LATER] = [2020, 2998, 2999].map((year) => `${year}-01-01T00:00:00Z`);

async function startSale(t, settings, pool) {
  const shop = await startShop(t);
  const { anteroom } = shop;
  if (pool) await anteroom.admin("PUT", "/pools/tour", { json: { ratePerMinute: 60, ...pool } });
  await anteroom.createEvent("sale", {
    routes: ["/tickets/*"],
    ...(pool && { pool: "tour" }),
    ...settings,
  });
  const doctor = (args, env) => runCommand(anteroom, ["doctor", ...args], { env });
  return { ...shop, doctor };
}

/** Its settings, its pool's, and the status of plain `doctor`. */
const NOT_READY = {
  off: [{ state: "off", guardFrom: LATER }, undefined, 1],
  "in a pool that is off": [{ guardFrom: LATER }, { state: "off" }, 1],
  paused: [{ state: "paused", opensAt: LATER }, undefined, 0],
  "in a paused pool": [{}, { state: "paused" }, 0],
  closed: [{ state: "closed" }, undefined, 0],
  "sold out": [{ stock: 0 }, undefined, 0],
  finished: [{ guardUntil: PAST, state: "off", codes: { required: true } }, undefined, 0],
  "at a rate of 0": [{ ratePerMinute: 0 }, undefined, 0],
};

describe("doctor EVENT", { concurrency: 3 }, () => {
  for (const [name, [settings, pool, plainStatus]] of Object.entries(NOT_READY)) {
    test(`says that a sale is not ready while it is ${name}, in the dashboard's words`, async (t) => {
      const { anteroom, doctor } = await startSale(t, settings, pool);
      const { flow } = (await anteroom.admin("GET", "/events/sale/readiness")).json;
      const [named, plain] = [await doctor(["sale"]), await doctor([])];
      assertEnds(named, 1, /\nsale is not ready: 1 check failed\.\n$/);
      assertEnds(plain, plainStatus);
      for (const { output } of [named, plain])
        assert.ok(output.includes(`Sale, sale: ${flow.message}`), output);
    });
  }

  for (const settings of [
    { opensAt: LATER },
    { guardFrom: LATER },
    { guardFrom: SOON, opensAt: LATER },
  ]) {
    test(`says when a sale with ${Object.keys(settings)} opens, and that it is ready`, async (t) => {
      const { doctor } = await startSale(t, settings);
      assertEnds(await doctor(["sale"]), 0, /\nsale is ready, and opens at 2999-01-01T\S+Z\.\n$/);
    });
  }

  test("says to resume a paused sale and to import missing codes", async (t) => {
    const { doctor } = await startSale(t, { state: "paused", codes: { required: true } });
    const ended = await doctor(["sale"]);
    assertEnds(ended, 1, /`anteroom resume`.*Import or generate codes/s);
    assert.doesNotMatch(ended.output, /event's file/);
  });

  test("passes a sale whose cap is full", async (t) => {
    const { anteroom, doctor } = await startSale(t, { maxActive: 1 });
    const [visitor] = await anteroom.queue("sale", 1);
    await visitor.untilAdmitted();
    assertEnds(await doctor(["sale"]), 0, /^note {2}Sale, sale: .*cap of 1 is full/m);
  });

  test("prints each finding that the dashboard has", async (t) => {
    const settings = {
      opensAt: LATER,
      codes: { required: true },
      page: { logoUrl: "/tickets/logo.png" },
    };
    const { anteroom, doctor } = await startSale(t, settings);
    const { findings } = (await anteroom.admin("GET", "/events/sale/readiness")).json;
    const ended = await doctor(["sale"]);
    assertEnds(ended, 1, /2 checks failed/);
    for (const { message } of findings) assert.ok(ended.output.includes(message));
  });

  test("tries its own routes and its pool's, and no other event's", async (t) => {
    const { anteroom, doctor, serve } = await startSale(t, {}, { routes: ["/pay/*"] });
    await anteroom.createEvent("other", { routes: ["/other/*"], state: "off" });
    const ended = await doctor(["sale"]);
    assertEnds(ended, 0, /^ok +Gate, \/pay\/\* of pool tour$/m);
    assert.doesNotMatch(ended.output, /other/);
    serve("/pay/", (response) => response.writeHead(503).end());
    assert.deepEqual(failedChecks(await doctor(["sale"])), ["Origin"]);
    assertEnds(await doctor(["sael"]), 2, /anteroom: there is no event sael\n/);
  });

  test("checks what it can with a token for that event alone, and says so", async (t) => {
    const { anteroom, origin, doctor } = await startSale(t, {}, {});
    await anteroom.createEvent("other");
    const { token } = await addColleague(anteroom, {
      name: "one",
      role: "reader",
      events: ["sale"],
    });
    const env = { ANTEROOM_TOKEN: token };
    assertEnds(
      await doctor(["sale"], env),
      0,
      /^warn {2}Token.*ready as far as this token can tell/ms,
    );
    assertEnds(await doctor(["other"], env), 2, /no event other that this token may see/);
    await anteroom.admin("PATCH", "/pools/tour", { json: { state: "off" } });
    origin.server.close().closeAllConnections();
    assert.deepEqual(failedChecks(await doctor(["sale"], env)), ["Sale", "Origin"]);
  });
});
