// `pause` and `resume`, as someone on call uses them.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { startSite } from "../../support/index.js";
import { assertEnds, runCommand } from "../../support/programs/command.js";
import { addColleague, auditLog } from "../../support/team.js";
import { firstOf, startProxy } from "./proxy.js";

const { anteroom } = await startSite();

const run = (line, env) => runCommand(anteroom, line.split(" "), { env });
const stateOf = async (id) => (await anteroom.admin("GET", `/events/${id}`)).json.state;
const create = (id, settings) => anteroom.createEvent(id, { routes: [`/${id}`], ...settings });
const behind = async (t, fault) => ({ ANTEROOM_URL: await startProxy(t, anteroom, fault) });

describe("pause and resume", { concurrency: 3 }, () => {
  test("hold a visitor and let them in, and a second run changes nothing", async () => {
    await create("sale");
    assertEnds(await run("pause sale"), 0, /^sale: paused\nNobody is getting in/);
    assertEnds(await run("pause sale"), 0, /^sale: already paused/);
    const [visitor] = await anteroom.queue("sale", 1);
    assert.partialDeepStrictEqual(await visitor.poll(), { status: "QUEUED", paused: true });
    assertEnds(await run("resume sale"), 0, /^sale: resumed/);
    assertEnds(await run("resume sale"), 0, /^sale: already open/);
    await visitor.untilAdmitted();
    const actions = (await auditLog(anteroom, "event=sale")).map(({ action }) => action);
    assert.deepEqual(actions, ["put", "patch", "patch"]);
  });

  for (const state of ["off", "closed"]) {
    test(`leave an event that is ${state} as it is`, async () => {
      await create(state, { state });
      for (const verb of ["pause", "resume"])
        assertEnds(await run(`${verb} ${state}`), 1, new RegExp(`is ${state}, .* not ${verb}d`));
      assert.equal(await stateOf(state), state);
    });
  }

  test("do not undo a closing that comes between their look and their change", async (t) => {
    await create("race", { state: "paused" });
    const before = ({ method }) =>
      method === "PATCH" && anteroom.patch("race", { state: "closed" });
    assertEnds(await run("resume race", await behind(t, { before })), 1, /race is closed/);
    assert.equal(await stateOf("race"), "closed");
  });

  test("get through a change of the stock and a lost reply", async (t) => {
    await create("busy", { stock: 9 });
    const before = ({ method }) => method === "PATCH" && anteroom.patch("busy", { stock: 8 });
    const env = await behind(t, { before, losesReply: firstOf("PATCH") });
    assertEnds(await run("pause busy", env), 0, /^busy: paused/);
    assert.equal(await stateOf("busy"), "paused");
  });

  test("say so if they do not know what has happened", async (t) => {
    await create("cut-off");
    const blocked = await behind(t, { blocks: firstOf("PATCH", Infinity) });
    assertEnds(await run("pause cut-off", blocked), 2, /cut-off may not have changed/);
    const unheard = await behind(t, { blocks: ({ url }) => url.endsWith("/readiness") });
    assertEnds(await run("pause cut-off", unheard), 2, /cut-off: paused\n.*the state is stored/);
  });

  test("switch a pool, and say when it overrules an event", async () => {
    await anteroom.admin("PUT", "/pools/tour", { json: { ratePerMinute: 60 } });
    await create("paris", { pool: "tour", state: "paused" });
    assertEnds(await run("pause --pool tour"), 0, /^pool tour: paused/);
    assertEnds(await run("resume paris"), 1, /because its pool tour is paused/);
    assertEnds(await run("resume --pool tour"), 0);
    assertEnds(await run("resume paris"), 0, /Nobody is waiting/);
    await anteroom.admin("PATCH", "/pools/tour", { json: { state: "off" } });
    assertEnds(await run("pause paris"), 1, /Everyone goes straight in, because its pool/);
  });

  test("work with an operator's token for that event, and name any other slip", async () => {
    await create("own");
    const tokenFor = async (role) => ({
      ANTEROOM_TOKEN: (await addColleague(anteroom, { name: role, role, events: ["own"] })).token,
    });
    assertEnds(await run("pause own", await tokenFor("reader")), 2, /forbidden/);
    assertEnds(await run("pause own", await tokenFor("operator")), 0);
    assertEnds(await run("pause nothing"), 2, /nothing: there is no event/);
    assertEnds(await run("pause"), 2, /missing required argument/);
  });
});
