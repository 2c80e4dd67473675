// `init` and `dev`. tests/browser/package.test.js has them as they come from the tarball.

import assert from "node:assert/strict";
import { appendFile, mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { API, eventually, startOrigin } from "../../support/index.js";
import { COMMAND, assertEnds, startCommand } from "../../support/programs/command.js";
import { temporaryFolder } from "../../support/programs/make.js";
import { run } from "../../support/programs/program.js";

test("init names no package that a registry might hold under our name", async (t) => {
  const folder = await temporaryFolder(t);
  assertEnds(await run(process.execPath, [COMMAND, "init", folder]), 0, /Install this package/);
  const { dependencies } = JSON.parse(await readFile(join(folder, "package.json"), "utf8"));
  assert.deepEqual(Object.keys(dependencies), ["wrangler"]);
});

test("dev follows an event's file to its new name", async (t) => {
  const cwd = await temporaryFolder(t);
  await run(process.execPath, [COMMAND, "init"], { cwd });
  const start = () => startCommand(t, { env: {} }, ["dev", "--port", "0"], { cwd });
  const first = start();
  await first.untilLine(/listening/);
  await first.stop();

  await rename(join(cwd, "events/summer.json"), join(cwd, "events/winter.json"));
  const second = start();
  const [url] = (await second.untilLine(/listening/)).match(/http\S+/);
  assert.equal((await (await fetch(`${url}/tickets/`)).json()).event, "winter");
  await second.stop();
});

/** A folder as `init` leaves it, with `files` on top and `settings` added to its wrangler.toml. */
async function newProject(t, files = {}, settings = "") {
  const cwd = await temporaryFolder(t);
  await run(process.execPath, [COMMAND, "init"], { cwd });
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(join(cwd, name)), { recursive: true });
    await writeFile(join(cwd, name), text);
  }
  await appendFile(join(cwd, "wrangler.toml"), `\n${settings}`);
  return cwd;
}

async function startDev(t, cwd, ...args) {
  const dev = startCommand(t, { env: {} }, ["dev", "--port", "0", ...args], { cwd });
  const [url] = (await dev.untilLine(/listening/)).match(/http\S+/);
  return { ...dev, url, text: async (path) => (await fetch(url + path)).text() };
}

const workerWith = (forward) => `import { createWorker } from "anteroom/worker";
export * from "anteroom/worker";
export default createWorker({ forward: ${forward} });`;

const BINDINGS = `[vars]
SHOP = "from vars"
KEY = "from vars"
LIMITS = { seats = 4 }
[[kv_namespaces]]
binding = "NOTES"
id = "notes"
[assets]
directory = "site"
binding = "ASSETS"
run_worker_first = true`;

test("dev runs the project's own Worker, with its variables, secrets and bindings", async (t) => {
  const forward = `async (request, env) => {
    if (request.url.endsWith(".txt")) return env.ASSETS.fetch(request);
    await env.NOTES.put("note", "kept");
    const { SHOP, KEY, LIMITS } = env;
    return Response.json({ url: request.url, SHOP, KEY, LIMITS, note: await env.NOTES.get("note") });
  }`;
  const files = {
    "worker.js": workerWith(forward),
    ".dev.vars": `KEY=secret\nADMIN_TOKEN=${"t".repeat(40)}`,
    "site/open.txt": "open",
    "site/tickets/guarded.txt": "guarded",
  };
  const { url, text, stop } = await startDev(t, await newProject(t, files, BINDINGS));
  assert.deepEqual(JSON.parse(await text("/about")), {
    url: `${url}/about`,
    SHOP: "from vars",
    KEY: "secret",
    LIMITS: { seats: 4 },
    note: "kept",
  });
  assert.equal(await text("/open.txt"), "open");
  assert.equal(JSON.parse(await text("/tickets/guarded.txt")).code, "admission_required");
  const headers = { Authorization: `Bearer ${"t".repeat(40)}` };
  assert.equal((await fetch(`${url}${API}/admin/me`, { headers })).status, 200);

  await stop();
  await eventually(() =>
    fetch(url).then(
      () => false,
      () => true,
    ),
  );
});

test("dev reloads a Worker that has changed, also after a slip", async (t) => {
  const cwd = await newProject(t, { "worker.js": workerWith('() => new Response("first")') });
  const dev = await startDev(t, cwd);
  await writeFile(join(cwd, "worker.js"), "export default {");
  await dev.untilError(/worker\.js:1/);
  await writeFile(join(cwd, "worker.js"), workerWith('() => new Response("second")'));
  await eventually(async () => (await dev.text("/").catch(() => "")) === "second");
  await dev.stop();
});

test("dev forwards to --origin, or else to the project's ORIGIN, or else to a sample", async (t) => {
  const origin = await startOrigin();
  t.after(origin.stop);
  origin.on("/moved", (_, response) => response.writeHead(302, { Location: "/there" }).end());
  const forward = `async (request) => request.url.endsWith("/call")
    ? new Response((await fetch("${origin.url}/moved", { redirect: "manual" })).status)
    : fetch(request)`;
  const files = { "worker.js": workerWith(forward), ".dev.vars.staging": `ORIGIN=${origin.url}` };
  const cwd = await newProject(t, files);

  const sample = await startDev(t, cwd);
  assert.match(await sample.text("/"), /This is your site/);
  assert.equal(await sample.text("/call"), "302");
  await sample.stop();

  const staging = await startDev(t, cwd, "--env", "staging");
  assert.match(await staging.text("/"), /id="origin"/);
  await staging.stop();

  await writeFile(join(cwd, ".dev.vars"), "ORIGIN=http://127.0.0.1:1");
  const given = await startDev(t, cwd, "--origin", origin.url);
  assert.match(await given.text("/"), /id="origin"/);
  await given.stop();
});

test("dev runs the package's Worker where no project has Anteroom inside", async (t) => {
  const cwd = await temporaryFolder(t);
  const bare = await startDev(t, cwd);
  assert.match(await bare.text("/"), /This is your site/);
  await bare.stop();

  await writeFile(join(cwd, "wrangler.toml"), 'name = "shop"\nmain = "shop.js"');
  const beside = await startDev(t, cwd);
  assert.match(await beside.text("/"), /This is your site/);
  await beside.stop();
});

const SLIPS = {
  "a syntax error": [
    { "worker.js": "export default {" },
    /cannot run worker\.js.*worker\.js:1:16/s,
  ],
  "a package that is missing": [
    { "worker.js": 'export { default } from "absent";' },
    /resolve "absent"/,
  ],
  "objects that are not exported": [
    { "worker.js": 'export { default } from "anteroom/worker";' },
    /not exported.*Room/s,
  ],
  "an exception at its start": [
    { "worker.js": workerWith('"shop"') },
    /forward must be a function/,
  ],
  "a slip in wrangler.toml": [
    { "wrangler.toml": "name = shop" },
    /cannot run wrangler\.toml, line 1/,
  ],
};

for (const [slip, [files, message]] of Object.entries(SLIPS)) {
  test(`dev stops, and says why, at ${slip}`, async (t) => {
    const cwd = await newProject(t, files);
    const ended = await run(process.execPath, [COMMAND, "dev", "--port", "0"], {
      cwd,
      signal: t.signal,
    });
    assertEnds(ended, 2, message);
    assert.match(ended.output, /^anteroom: cannot run /m);
  });
}

test("dev names the bindings that an upgraded project still lacks", async (t) => {
  const cwd = await newProject(t);
  const file = join(cwd, "wrangler.toml");
  const newBindings = /\[\[durable_objects\.bindings]]\nname = "(POOL|CODE_LIST)"\n.*/g;
  await writeFile(file, (await readFile(file, "utf8")).replace(newBindings, ""));
  const ended = await run(process.execPath, [COMMAND, "dev"], { cwd, signal: t.signal });
  assertEnds(ended, 2, /wrangler\.toml has no binding for POOL or CODE_LIST.*upgrade\.md/);
});

test("dev says that the project's main is missing", async (t) => {
  const cwd = await newProject(t);
  await rm(join(cwd, "worker.js"));
  const ended = await run(process.execPath, [COMMAND, "dev"], { cwd, signal: t.signal });
  assertEnds(ended, 2, /anteroom: cannot run worker\.js: .*not found/);
});
