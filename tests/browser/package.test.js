// The packed tarball, in an empty folder, on a machine that has Node and no Rust.

import assert from "node:assert/strict";
import { appendFile, mkdir, readFile, realpath, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { build, preview } from "vite";
import { ROOT } from "../../scripts/lib/project.js";
import { temporaryFolder } from "../support/programs/make.js";
import { run, start } from "../support/programs/program.js";
import { assertAccessible } from "./axe.js";
import { browser, untilPosition, untilState } from "./sale.js";

const TSC_FLAGS = "--strict --noEmit --module preserve --target es2023".split(" ");

const MAIN = `
import { AnteroomClient } from "anteroom/client";
import type { AnteroomQueue } from "anteroom/embed";
import "anteroom/embed";
export * from "anteroom/board";

const queue = document.querySelector<AnteroomQueue>("anteroom-queue")!;
const client = new AnteroomClient({ event: "summer", origin: queue.getAttribute("origin")!, mode: "header" });
queue.addEventListener("anteroom-admitted", async () => (document.title = (await client.status()).status));
// @ts-expect-error The types are not just any.
export const wrong: number = queue.token;
`;

const WORKER = `
import { createWorker } from "anteroom/worker";
import { decodeJwt } from "jose";
export * from "anteroom/worker";

interface Env { SHOP: string }

export default createWorker<Env>({
  forward(request, env, ctx) {
    ctx.waitUntil(Promise.resolve());
    const token = request.headers.get("Anteroom-Token");
    return new Response(\`\${env.SHOP} has a token from \${token && decodeJwt(token).iss}\`);
  },
});
`;

/** What must also hold of the Worker's types, with any runtime's and with Cloudflare's. */
const WORKER_CHECKS = `
import plain, { createWorker, Room, type Forward } from "anteroom/worker";
import "./worker";

export const objects = [Room];
export const wrapped: Forward<{ SHOP: string }> = (request, env, ctx) => plain.fetch(request, env, ctx);
// @ts-expect-error It must give a Response.
createWorker({ forward: () => "text" });
// @ts-expect-error There is no such variable.
createWorker<{ SHOP: string }>({ forward: (_, env) => new Response(env.SHIP) });
`;
const CLOUDFLARE_CHECKS = `
import { createWorker } from "anteroom/worker";

export default createWorker<{ SHOP: Fetcher }>({
  forward(request, env, ctx) {
    ctx.passThroughOnException();
    return request.cf ? env.SHOP.fetch(request) : Response.error();
  },
}) satisfies ExportedHandler<{ SHOP: Fetcher }>;
`;

async function succeed(program, args, options) {
  const { status, output } = await run(program, args, options);
  assert.equal(status, 0, output);
  return output;
}

/** A project with the package installed, and a PATH that holds only Node and the shell that npm needs. */
async function install(t) {
  const folder = await realpath(await temporaryFolder(t));
  const [cwd, bin] = [join(folder, "project"), join(folder, "bin")];
  await Promise.all([mkdir(cwd), mkdir(bin)]);
  for (const name of ["node", "npm", "npx", "sh"]) {
    await symlink((await succeed("sh", ["-c", `command -v ${name}`])).trim(), join(bin, name));
  }
  const packed = await succeed("npm", ["pack", "--silent", "--pack-destination", folder], {
    cwd: ROOT,
  });
  const options = { cwd, env: { ...process.env, PATH: bin, WRANGLER_SEND_METRICS: "false" } };
  const tarball = join(folder, packed.match(/anteroom-\S+\.tgz/)[0]);
  await succeed(
    "npm",
    ["install", "--prefer-offline", "--no-audit", "--no-fund", tarball],
    options,
  );
  return options;
}

async function startDev(t, project) {
  const command = join(project.cwd, "node_modules/.bin/anteroom");
  const { untilLine } = start(t, command, ["dev", "--port", "0"], project);
  return (await untilLine(/listening/)).match(/http\S+/)[0];
}

async function newPage(t, url) {
  const profile = await browser.newContext();
  t.after(() => profile.close());
  const page = await profile.newPage();
  await page.goto(url);
  return page;
}

test("the package", async (t) => {
  const project = await install(t);
  const { cwd } = project;
  await succeed("npx", ["anteroom", "init"], project);

  await t.test("deploys to both environments with its objects bound", async () => {
    for (const name of ["staging", "production"]) {
      const output = await succeed(
        "npx",
        ["wrangler", "deploy", "--dry-run", "--env", name],
        project,
      );
      assert.equal(output.match(/env\.[A-Z_]+ \(\w+\) +Durable Object/g)?.length, 8, output);
      assert.doesNotMatch(output, /WARNING/);
    }
    assert.match(await readFile(join(cwd, ".gitignore"), "utf8"), /^secrets/m);
  });

  await t.test("gives a queue through dev", async (t) => {
    const url = await startDev(t, project);
    await (await newPage(t, `${url}/tickets/`)).getByText("This is your site").waitFor();
    await untilPosition(await newPage(t, `${url}/tickets/`), 1);
  });

  await t.test("rehearses, plays a crowd against dev, and writes one for k6", async (t) => {
    const anteroom = (line, env) =>
      succeed("npx", ["anteroom", ...line.split(" ")], { cwd, env: { ...project.env, ...env } });
    const figuresIn = (output) => JSON.parse(output.match(/^\{.*/m)[0]);
    const rehearsal = await anteroom("rehearse events/summer.json --visitors 500 --json");
    assert.equal(figuresIn(rehearsal).joined, 500);

    const ANTEROOM_URL = await startDev(t, project);
    const secrets = JSON.parse(await readFile(join(cwd, ".state/dev/secrets.json"), "utf8"));
    const env = { ANTEROOM_URL, ANTEROOM_TOKEN: secrets.ADMIN_TOKEN };
    const load = await anteroom("load --visitors 100 --cap 10 --seconds 10 --json", env);
    assert.deepEqual(Object.values(figuresIn(load).promises), [true, true, true, true]);
    await anteroom("load --k6 crowd.js", env);
    assert.match(await readFile(join(cwd, "crowd.js"), "utf8"), /from "k6\/http"/);

    const report = await newPage(t, pathToFileURL(join(cwd, ".state/load-report.html")).href);
    await report.getByText("No promise was broken").waitFor();
    assert.equal(await report.locator("svg").count(), 5);
    await assertAccessible(report);
  });

  await t.test("works in a project of Vite and TypeScript", async (t) => {
    const site = await preview({
      root: cwd,
      logLevel: "error",
      preview: { host: "127.0.0.1", port: 0 },
    });
    t.after(() => site.close());
    const [home] = site.resolvedUrls.local;
    await writeFile(
      join(cwd, "events/summer.json"),
      JSON.stringify({ ratePerMinute: 600, allowedOrigins: [new URL(home).origin] }),
    );
    const url = await startDev(t, project);
    await writeFile(join(cwd, "main.ts"), MAIN);
    await writeFile(
      join(cwd, "index.html"),
      `<!doctype html><anteroom-queue event="summer" origin="${url}"></anteroom-queue><script type="module" src="main.ts"></script>`,
    );
    await succeed(join(ROOT, "node_modules/.bin/tsc"), [...TSC_FLAGS, "main.ts"], { cwd });
    await build({ root: cwd, logLevel: "error" });

    const page = await newPage(t, home);
    await untilState(page, "admitted");
    await page.waitForFunction(() => document.title === "ADMITTED");
  });

  await t.test("goes inside a team's own Worker, in TypeScript", async (t) => {
    const config = join(cwd, "wrangler.toml");
    await writeFile(config, (await readFile(config, "utf8")).replace("worker.js", "worker.ts"));
    await appendFile(config, '\n[vars]\nSHOP = "Our shop"\n');
    const files = {
      "events/summer.json": JSON.stringify({ routes: ["/tickets/*"], ratePerMinute: 600 }),
      "worker.ts": WORKER,
      "checks.ts": WORKER_CHECKS,
      "cloudflare.ts": CLOUDFLARE_CHECKS,
    };
    for (const [name, text] of Object.entries(files)) await writeFile(join(cwd, name), text);

    const tsc = (...args) =>
      succeed(join(ROOT, "node_modules/.bin/tsc"), [...TSC_FLAGS, ...args], { cwd });
    await tsc("checks.ts");
    const cloudflare = join(ROOT, "node_modules/@cloudflare/workers-types/index.d.ts");
    await tsc("--lib", "es2023", cloudflare, "checks.ts", "cloudflare.ts");
    await succeed("npx", ["wrangler", "deploy", "--dry-run", "--env", "production"], project);

    const url = await startDev(t, project);
    await (
      await newPage(t, `${url}/tickets/`)
    )
      .getByText("Our shop has a token from anteroom")
      .waitFor();
  });
});
