// `anteroom rehearse` and `make rehearse`, on the built Wasm. tests/sim/rehearse.rs has the rules.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import OPTIONS from "../../../cli/rehearse/options.json" with { type: "json" };
import { ProgressBar } from "../../../cli/progress-bar.js";
import { simulate } from "../../../cli/rehearse/simulator.js";
import { ROOT } from "../../../scripts/lib/project.js";
import { COMMAND } from "../../support/programs/command.js";
import { temporaryFolder } from "../../support/programs/make.js";
import { lineFinder, start } from "../../support/programs/program.js";

const MODEST = { ratePerMinute: 600 };
const PLOT = ".state/rehearsal.svg";

/** Makes a folder with `event.json` and any other files, in which to run the command. */
async function deskWith(t, files) {
  const cwd = await temporaryFolder(t);
  for (const [name, content] of Object.entries({ "event.json": MODEST, ...files })) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), typeof content === "string" ? content : JSON.stringify(content));
  }
  const rehearse = (flags, { env = {}, node = [] } = {}) => {
    const args = [...node, COMMAND, "rehearse", "--visitors=500", ...flags.split(" ")];
    return spawnSync(process.execPath, args, { cwd, env, encoding: "utf8" });
  };
  return { cwd, rehearse, read: (name) => readFileSync(join(cwd, name), "utf8") };
}

function outputOf({ status, stdout, stderr }) {
  assert.equal(status, 0, stderr);
  return stdout;
}

function assertRefused({ status, stdout, stderr }, pattern) {
  assert.deepEqual({ status, stdout }, { status: 2, stdout: "" }, stderr);
  assert.match(stderr, pattern);
  assert.doesNotMatch(stderr, /^\s+at /m);
}

test("with no PATH, the sample event gets a report, a plot, and plain progress on stderr", async (t) => {
  const { rehearse, read } = await deskWith(t, {
    "sample.json": readFileSync(join(ROOT, "examples/event.json"), "utf8"),
  });
  const run = rehearse("sample.json");

  assert.match(
    outputOf(run),
    /^Simulated.*p95.*Page loads.*other pages.*Month with the sale.*No warnings.*Plot: /s,
  );
  assert.match(read(PLOT), /^<svg.*Simulated/s);
  assert.match(run.stderr, /^ {2}0% Simulating 500 visitors\n( *\d+% after [\w .:,]+\n)*$/);
});

test("--json prints one document, which is what simulate returns", async (t) => {
  const { rehearse } = await deskWith(t);
  const run = rehearse("event.json --json --check-out 80% --page-loads no");
  const { plot, ...figures } = JSON.parse(outputOf(run));

  assert.equal(plot, PLOT);
  assert.equal(figures.joined, 500);
  const { items, dollars } = figures.bill;
  assert.equal(
    dollars,
    items.reduce((sum, item) => sum + item.dollars, 0),
  );
  const options = { visitors: 500, checkOut: "80%", pageLoads: false };
  assert.deepEqual(await simulate(MODEST, options), figures);
  await assert.rejects(simulate(MODEST, { visitors: 0 }), /--visitors 0: must be/);
});

test("a byte order mark changes nothing, and nor do a shell's variables", async (t) => {
  const marked = await deskWith(t, { "event.json": `\ufeff${JSON.stringify(MODEST)}` });
  const plain = await deskWith(t);
  const env = { SEED: "7", UNTIL: "soon", POOL: "db" };

  assert.equal(
    outputOf(marked.rehearse("event.json", { env })),
    outputOf(plain.rehearse("event.json")),
  );
});

test("a pool is read as apply reads it, with no secret's variable set", async (t) => {
  const secret = { env: "UNSET" };
  const { rehearse } = await deskWith(t, {
    "pools/tour.json": { ...MODEST, originAccess: { secret } },
    "events/oslo.json": { pool: "tour", webhook: { url: secret, secret } },
    "events/fans.json": { $schema: "x", pool: "tour", share: 3, allowedOrigins: [secret] },
    "events/other.json": MODEST,
  });
  const run = rehearse("events --pool pools/tour.json --demand fans=4 --json");

  assert.partialDeepStrictEqual(JSON.parse(outputOf(run)).events, [
    { id: "fans", share: 3, joined: 400 },
    { id: "oslo", share: 1, joined: 100 },
  ]);
  assertRefused(rehearse("pools/tour.json"), /give its file as --pool/);
  assertRefused(rehearse("events/oslo.json --pool pools/tour.json"), /must be the folder/);
});

test("what cannot be played is refused by name, and leaves no plot", async (t) => {
  const { cwd, rehearse } = await deskWith(t, { "cut.json": "{", "typo.json": { maxActiv: 1 } });

  assertRefused(rehearse("absent.json"), /^anteroom: .*absent\.json/);
  assertRefused(rehearse("cut.json"), /^anteroom: cut\.json: is not JSON/);
  assertRefused(rehearse("typo.json"), /^anteroom: typo\.json: .*maxActiv: there is no such field/);
  assertRefused(rehearse("event.json --seed -1"), /^anteroom: --seed -1: must be/);
  assertRefused(rehearse("event.json --plot event.json/a.svg"), /^anteroom: cannot write the plot/);
  assert.ok(!existsSync(join(cwd, PLOT)));
});

test("a refusal does not show a variable's value", async (t) => {
  const { rehearse } = await deskWith(t, { "event.json": { ...MODEST, order: { env: "ORDER" } } });
  const run = rehearse("event.json", { env: { ORDER: "pasted-by-mistake" } });

  assertRefused(run, /order: .*\(hidden\)/);
  assert.doesNotMatch(run.stderr, /pasted/);
});

test("running out of memory is said in words", async (t) => {
  const { rehearse } = await deskWith(t);
  // A page is 64 KiB, so this stands in for the real limit with 64 MiB.
  const node = ["--wasm-max-mem-pages=1024"];

  assertRefused(rehearse("event.json --visitors 1000000", { node }), /out of memory.*--visitors/);
});

test("Ctrl-C ends a long rehearsal, and the last plot stays", async (t) => {
  const { cwd, read } = await deskWith(t, { [PLOT]: "the last plot" });
  const args = [COMMAND, "rehearse", "event.json", "--visitors=1000000"];
  const { child, stop } = start(t, process.execPath, args, { cwd, stdio: "pipe" });
  await lineFinder(child.stderr)(/Simulating/);

  assert.deepEqual(await stop("SIGINT"), [null, "SIGINT"]);
  assert.equal(read(PLOT), "the last plot");
});

test("in a terminal the bar is drawn over itself, fits the line, and is cleared", () => {
  let [line, cursor] = ["", 0];
  const bar = new ProgressBar({
    isTTY: true,
    columns: 40,
    cursorTo: (column) => (cursor = column),
    write(text) {
      line = line.slice(0, cursor) + text + line.slice(cursor + text.length);
      cursor += text.length;
    },
    clearLine: () => (line = line.slice(0, cursor)),
  });

  bar.show({ done: 0.25, text: "after 1 min 0 s: 9 waiting" });
  assert.equal(line, "[#####---------------]  25% after 1 min");
  bar.show({ done: 1, text: "over" });
  assert.equal(line, "[####################] 100% over");
  bar.clear();
  assert.equal(line, "");
});

test("make rehearse passes each variable on as a flag", async (t) => {
  const { cwd, rehearse } = await deskWith(t, {
    "tour.json": MODEST,
    "my events/fans.json": { pool: "tour" },
    "my events/oslo.json": { pool: "tour" },
  });
  const options = {
    demand: "fans=3,oslo=2",
    visitors: "50",
    arrival: "rush",
    within: "5s",
    leave: "10%",
    patience: "2s",
    stay: "20s",
    checkOut: "80%",
    capacity: "9",
    pageEvery: "4s",
    assets: "2",
    pageLoads: "yes",
    monthlyPages: "70",
    storedGb: "9",
    dataCentres: "3",
    until: "4s",
    seed: "5",
  };
  assert.deepEqual(Object.keys(options), Object.keys(OPTIONS));
  const given = Object.entries({ ...options, pool: join(cwd, "tour.json"), plot: join(cwd, PLOT) });
  const spelled = (name, joiner) => name.replace(/[A-Z]/g, `${joiner}$&`);
  const variables = given.map(([name, value]) => `${spelled(name, "_").toUpperCase()}=${value}`);
  const flags = given.map(([name, value]) => `--${spelled(name, "-").toLowerCase()}=${value}`);
  const make = (...more) =>
    spawnSync(
      "make",
      ["--silent", "rehearse", `SETTINGS=${cwd}/my events`, ...variables, ...more],
      {
        cwd: ROOT,
        env: { ...process.env, MAKEFLAGS: "" },
        encoding: "utf8",
      },
    );

  symlinkSync("my events", join(cwd, "events"));
  assert.equal(outputOf(make()), outputOf(rehearse(`events ${flags.join(" ")}`)));
  assertRefused(make("PAGE_LOADS=maybe"), /--page-loads maybe/);
});
