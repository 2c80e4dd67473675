// Settings in git: `diff` and `apply`, each run from a checkout that remembers nothing.

import assert from "node:assert/strict";
import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, test } from "node:test";
import english from "../../../public/locales/en.json" with { type: "json" };
import Ajv from "ajv";
import { ROOT } from "../../../scripts/lib/project.js";
import { assertEnds } from "../../support/programs/command.js";
import { INVITE_SECRET, makeInvite, startSite } from "../../support/index.js";
import { checkoutsFor } from "./checkout.js";
import { startProxy } from "./proxy.js";

const { anteroom } = await startSite();

const live = async (id) => (await anteroom.admin("GET", `/events/${id}`)).json;

const inCheckout = checkoutsFor(anteroom);

describe("apply", { concurrency: 2 }, () => {
  test("of a new title leaves a pause, a lowered rate and the stock alone", async (t) => {
    const file = {
      title: "Sumer",
      state: "open",
      ratePerMinute: 600,
      stock: 500,
      opensAt: "2020-03-01T09:00:00+09:00",
    };
    assertEnds(await inCheckout(t, ["diff"], { title: file }), 1, /title: new/);
    assertEnds(await inCheckout(t, ["apply"], { title: file }), 0);
    const duringSale = { state: "paused", ratePerMinute: 60, stock: 0, message: "Sold out" };
    await anteroom.patch("title", duringSale);
    assertEnds(await inCheckout(t, ["diff"], { title: file }), 0, /^title: drift/);

    const fixed = { title: { ...file, title: "Summer" } };
    assertEnds(await inCheckout(t, ["diff"], fixed), 1, /title: "Sumer" → "Summer"\ntitle: drift/);
    assertEnds(await inCheckout(t, ["apply"], fixed), 0);
    assert.partialDeepStrictEqual(await live("title"), { ...duringSale, title: "Summer" });
    assertEnds(await inCheckout(t, ["apply"], fixed), 0, /^title: drift/);
  });

  test("makes the tour and the lane of the docs, with its pool first", async (t) => {
    const read = (page) => readFile(join(ROOT, "docs", page), "utf8");
    const pages = (await read("guides/tour.md")) + (await read("reference/pools.md"));
    const blocks = [...pages.matchAll(/`(\w+\/[\w-]+)\.json`:\n\n```json[^\n]*\n(.*?)```/gs)];
    const files = Object.fromEntries(
      blocks.map(([, name, json]) => [`../${name}`, JSON.parse(json)]),
    );
    const run = (command, changes) =>
      inCheckout(t, [command], { ...files, ...changes }, { INVITE_SECRET });
    assertEnds(await run("diff"), 1, /^pool tour: new.*london-fans: new.*paris: new/s);
    assert.equal((await anteroom.admin("GET", "/pools/tour")).status, 404);

    // A fault that shows only once the pool is there still keeps every event from being made.
    const paced = { oslo: { pool: "tour", pacing: {} } };
    assertEnds(await run("apply", paced), 2, /oslo\.json: .*pacing: a pool has one/);
    assert.equal((await live("paris")).code, "unknown_event");

    assertEnds(await run("apply"), 0);
    assert.partialDeepStrictEqual(await live("london-fans"), { pool: "tour", share: 6 });
    await anteroom.admin("PATCH", "/pools/tour", { json: { state: "paused" } });
    assertEnds(await run("diff"), 0);
    const faster = { "../pools/tour": { ...files["../pools/tour"], ratePerMinute: 900 } };
    assertEnds(await run("apply", faster), 0, /ratePerMinute: 600 → 900/);
    const { json } = await anteroom.admin("GET", "/pools/tour");
    assert.partialDeepStrictEqual(json, { state: "paused", ratePerMinute: 900 });
  });

  test("moves a live event into a new pool, with its checkout and a new lane", async (t) => {
    const rome = { ratePerMinute: 60, routes: ["/rome/*", "/pay/*"] };
    assertEnds(await inCheckout(t, ["apply"], { rome }), 0);
    const files = {
      "../pools/italy": { ratePerMinute: 60, routes: ["/pay/*"] },
      "a-lane": { pool: "italy", routes: ["/rome/*"], codes: { required: true } },
      rome: { pool: "italy", routes: ["/rome/*"] },
    };
    assertEnds(await inCheckout(t, ["diff"], files), 1, /rome: changed/);
    assertEnds(await inCheckout(t, ["apply"], files), 0);
    assertEnds(await inCheckout(t, ["diff"], files), 0);
    assert.partialDeepStrictEqual(await live("a-lane"), { pool: "italy", routes: ["/rome/*"] });
  });

  test("stops where both have changed one setting, before it touches any event", async (t) => {
    const files = (rate) => ({ both: { ratePerMinute: rate }, another: { ratePerMinute: rate } });
    await inCheckout(t, ["apply"], files(600));
    await anteroom.patch("both", { ratePerMinute: 60 });
    assertEnds(await inCheckout(t, ["apply"], files(900)), 1, /ratePerMinute: 60 → 900 +CONFLICT/);
    assert.equal((await live("another")).ratePerMinute, 600);
    assertEnds(await inCheckout(t, ["apply"], files(60)), 0);
    await anteroom.patch("both", { ratePerMinute: 6 });
    assertEnds(await inCheckout(t, ["apply", "--overwrite"], files(900)), 0);
    assert.equal((await live("both")).ratePerMinute, 900);
  });

  test("touches no event if two files claim one route", async (t) => {
    const files = (priority) => ({
      spring: { ratePerMinute: 1, routes: ["/tour/*"] },
      summer: { ratePerMinute: 1, routes: ["/tour/summer/*"], priority },
    });
    for (const command of ["diff", "apply"]) {
      const cause = /summer: routes: \/tour\/summer\/\* overlaps \/tour\/\* of the event spring/;
      assertEnds(await inCheckout(t, [command], files(0)), 2, cause);
    }
    assert.equal((await live("spring")).code, "unknown_event");
    assertEnds(await inCheckout(t, ["apply"], files(1)), 0);
  });

  test("touches no event if a file does not fit with what someone else has set", async (t) => {
    const files = (year) => {
      const settings = { ratePerMinute: 1, opensAt: `${year}-01-01T00:00:00Z` };
      return { early: settings, late: settings };
    };
    await inCheckout(t, ["apply"], files(2091));
    await anteroom.patch("late", { closesAt: "2092-01-01T00:00:00Z" });
    for (const command of ["diff", "apply"])
      assertEnds(await inCheckout(t, [command], files(2093)), 2, /late.json: .*closesAt/);
    assert.match((await live("early")).opensAt, /^2091/);
  });

  test("takes over an event that was made by hand, and keeps what the file does not name", async (t) => {
    await anteroom.createEvent("manual", { ratePerMinute: 60, state: "paused" });
    assertEnds(await inCheckout(t, ["apply"], { manual: { ratePerMinute: 600 } }), 1, /CONFLICT/);
    assertEnds(await inCheckout(t, ["apply"], { manual: { ratePerMinute: 60, title: "A" } }), 0);
    assertEnds(await inCheckout(t, ["apply"], { manual: { ratePerMinute: 70, title: "A" } }), 0);
    assert.partialDeepStrictEqual(await live("manual"), {
      state: "paused",
      title: "A",
      poll: { minMs: 200 },
    });
  });

  test("takes secrets from the environment, prints none, and removes what the file drops", async (t) => {
    const strings = { "queued.heading": "Hold on" };
    const file = {
      ratePerMinute: 1,
      turnSeconds: 99,
      page: { strings },
      invites: { secret: { env: "INVITES" }, required: true },
    };
    assertEnds(
      await inCheckout(t, ["apply"], { secret: file }),
      2,
      /invites.secret: the variable INVITES/,
    );
    const literal = { ratePerMinute: 1, invites: { secret: INVITE_SECRET } };
    assertEnds(await inCheckout(t, ["apply"], { secret: literal }), 2, /from the environment/);

    for (const INVITES of ["an earlier secret, which is long enough", INVITE_SECRET]) {
      const result = await inCheckout(t, ["apply"], { secret: file }, { INVITES });
      assertEnds(result, 0, /invites.secret: \(hidden\)\n/);
      assert.ok(!(result.output + JSON.stringify(await live("secret"))).includes(INVITES));
    }
    const invite = await makeInvite("secret", "member");
    assert.equal((await anteroom.visitor("secret").tryJoin({ invite })).status, 200);

    assertEnds(await inCheckout(t, ["apply"], { secret: { ratePerMinute: 1 } }), 0);
    const { invites, turnSeconds, page } = await live("secret");
    assert.ok(!invites && turnSeconds !== 99 && !page?.strings?.["queued.heading"]);
  });

  test("changes a wording's form, and keeps one that someone else has added", async (t) => {
    const file = (strings) => ({ words: { ratePerMinute: 1, page: { strings } } });
    for (const text of ["Wait", { en: "Wait", de: "Warten" }, "Hold on"]) {
      assertEnds(await inCheckout(t, ["apply"], file({ "queued.heading": text })), 0);
      assert.deepEqual((await live("words")).page.strings, { "queued.heading": text });
    }
    await anteroom.patch("words", { page: { strings: { "paused.heading": "Back soon" } } });
    assertEnds(await inCheckout(t, ["apply"], { words: { ratePerMinute: 1 } }), 0);
    assert.deepEqual((await live("words")).page.strings, { "paused.heading": "Back soon" });
  });

  test("applies thirty whole languages, and then a change to one line", async (t) => {
    const tags = Array.from({ length: 30 }, (_, nth) => `qaa-${100 + nth}`);
    const inEach = (text) => Object.fromEntries(tags.map((tag) => [tag, text]));
    const strings = Object.fromEntries(Object.entries(english).map(([k, it]) => [k, inEach(it)]));
    const files = { many: { ratePerMinute: 1, page: { strings } } };
    assertEnds(await inCheckout(t, ["apply"], files), 0);

    await anteroom.patch("many", { page: { strings: { stock: { cy: "Theirs" } } } });
    strings.hint = { [tags[0]]: "Ours" };
    assertEnds(await inCheckout(t, ["apply"], files), 0, /drift.*\n {2}page.strings.stock.cy/);
    const stock = { ...strings.stock, cy: "Theirs" };
    assert.deepEqual((await live("many")).page.strings, { ...strings, stock });

    strings.stock = inEach("Changed too");
    assertEnds(await inCheckout(t, ["apply"], files), 1, /CONFLICT/);
  });

  test("reads what 0.1.0 noted of a line in several languages", async (t) => {
    const print = (text) => hash("sha256", JSON.stringify(text), "base64url").slice(0, 12);
    const file = (hint) => ({ noted: { ratePerMinute: 1, page: { strings: { hint } } } });
    await inCheckout(t, ["apply"], file({ fr: "Un", de: "Eins" }));
    const noted = JSON.parse((await live("noted")).applied);
    delete noted["page/strings/hint"];
    const old = { "page/strings/hint/fr": print("Un"), "page/strings/hint/de": print("Eins") };
    await anteroom.patch("noted", { applied: JSON.stringify({ ...noted, ...old }) });
    assertEnds(await inCheckout(t, ["apply"], file({ de: "Zwei" })), 0);
    assert.deepEqual((await live("noted")).page.strings, { hint: { de: "Zwei" } });
  });

  test("turns on an empty section of an event that was made by hand", async (t) => {
    await anteroom.createEvent("paced", { ratePerMinute: 60 });
    assertEnds(await inCheckout(t, ["apply"], { paced: { ratePerMinute: 60, pacing: {} } }), 0);
    assert.ok((await live("paced")).pacing);
  });

  test("does not print the URL of a webhook that it removes", async (t) => {
    const webhook = { url: { env: "HOOK" }, secret: { env: "KEY" } };
    const env = { HOOK: "http://127.0.0.1:9/hidden-key", KEY: `whsec_${"A".repeat(32)}` };
    assertEnds(await inCheckout(t, ["apply"], { hook: { ratePerMinute: 1, webhook } }, env), 0);
    const result = await inCheckout(t, ["apply"], { hook: { ratePerMinute: 1 } });
    assertEnds(result, 0, /webhook.url: \(hidden\)/);
    assert.ok(!(await live("hook")).webhook);
  });

  test("does not bring back an event that someone has deleted", async (t) => {
    const files = { over: { ratePerMinute: 1 } };
    await inCheckout(t, ["apply"], files);
    await anteroom.admin("DELETE", "/events/over");
    assertEnds(await inCheckout(t, ["apply"], files), 1, /CONFLICT: someone has deleted/);
    assert.equal((await live("over")).code, "unknown_event");
    assertEnds(await inCheckout(t, ["apply", "--overwrite"], files), 0);
    assert.equal((await live("over")).ratePerMinute, 1);
  });

  test("stops if another job applies a file between its plan and its change", async (t) => {
    const files = (title, state) => ({ race: { ratePerMinute: 1, title, state } });
    await inCheckout(t, ["apply"], files("First", "open"));
    const ANTEROOM_URL = await startProxy(t, anteroom, {
      before: ({ method, url }) =>
        method === "PATCH" &&
        !url.includes("dryRun") &&
        inCheckout(t, ["apply"], files("Third", "paused")),
    });
    const slower = await inCheckout(t, ["apply"], files("Second", "open"), { ANTEROOM_URL });
    assertEnds(slower, 1, /Stopped at race/);
    assert.partialDeepStrictEqual(await live("race"), { title: "Third", state: "paused" });
  });

  test("gets through while the stock changes all the time", async (t) => {
    await inCheckout(t, ["apply"], { busy: { ratePerMinute: 1, stock: 1e6 } });
    let [stock, isDone] = [1e6, false];
    const applying = inCheckout(t, ["apply"], { busy: { ratePerMinute: 2, stock: 1e6 } }).finally(
      () => (isDone = true),
    );
    while (!isDone) await anteroom.patch("busy", { stock: --stock });
    assertEnds(await applying, 0);
    assert.partialDeepStrictEqual(await live("busy"), { stock, ratePerMinute: 2 });
  });

  test("reads a file from Windows, and names the file and the cause of a fault", async (t) => {
    assertEnds(
      await inCheckout(t, ["apply"], { windows: '\uFEFF{\r\n"ratePerMinute": 1}\r\n' }),
      0,
    );
    for (const [text, cause] of [
      ["{,}", "is not JSON"],
      ["[]", "one JSON object"],
      ['{"rate": 1}', "rate"],
      ['{"ratePerMinute": 1,\r\n\t"state": "paused",\r\n\t"state": "open"}', "line 3 repeats"],
    ]) {
      assertEnds(
        await inCheckout(t, ["apply"], { bad: text }),
        2,
        new RegExp(`bad.json: .*${cause}`),
      );
    }
  });
});

describe("the schema of an event's file", async () => {
  const schema = JSON.parse(await readFile(join(ROOT, "build/event.schema.json"), "utf8"));
  const isValid = new Ajv({ validateFormats: false }).compile(schema);
  const ask = (json) => anteroom.admin("PUT", "/events/schema?dryRun=true", { json });

  /** Each setting that is no section: its name, its rules, and what makes a document with a value for it. */
  const settingsIn = ({ properties }, wrap, prefix = "") =>
    Object.entries(properties).flatMap(([name, rules]) => {
      const inner = (value) => wrap({ [name]: value });
      const isSection = rules.properties && !rules.properties.env;
      return isSection
        ? settingsIn(rules, inner, `${prefix}${name}.`)
        : [[prefix + name, rules, inner]];
    });
  const settings = settingsIn(schema, (fields) => ({ ratePerMinute: 1, ...fields })).filter(
    ([name]) => name !== "$schema",
  );

  test("has the engine's settings, and the engine has its", async () => {
    for (const [name, , document] of settings) {
      assert.doesNotMatch((await ask(document(null))).json.detail ?? "", /unknown|not a/i, name);
    }
    const table = await readFile(join(ROOT, "docs/reference/settings.md"), "utf8");
    const documented = [...table.matchAll(/^\| `([a-z][\w.]+)`/gm)].map(([, name]) => name);
    const missing = documented.filter(
      (name) => !settings.some(([it]) => `${it}.`.startsWith(`${name}.`)),
    );
    assert.deepEqual(missing, []);
    assert.equal(isValid({ ratePerMinute: 1, colour: "red" }), false);
    assert.equal(isValid({ ratePerMinute: 1, allowedOrigins: [{ env: "SHOP" }] }), true);
  });

  test("has the engine's limits on numbers", async () => {
    const others = {
      invites: { secret: INVITE_SECRET },
      webhook: { url: "https://shop.test/", secret: `whsec_${"A".repeat(32)}` },
      poll: { minMs: 200, maxMs: 600_000 },
    };
    for (const [name, { minimum, maximum }, document] of settings.filter(([, it]) => it.maximum)) {
      const [section] = name.split(".");
      for (const value of [minimum - 1, minimum, maximum, maximum + 1]) {
        const json = document(value);
        const isAllowed = isValid(json);
        if (others[section]) json[section] = { ...others[section], ...json[section] };
        const answer = await ask(json);
        assert.equal(answer.status === 200, isAllowed, `${name} of ${value}: ${answer.text}`);
      }
    }
  });
});
