// The packed tarball, in an empty folder, on a machine that has Node and no Rust.

import assert from "node:assert/strict";
import { mkdir, readFile, realpath, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { build, preview } from "vite";
import { ROOT } from "../../scripts/lib/project.js";
import { temporaryFolder } from "../support/programs/make.js";
import { run, start } from "../support/programs/program.js";
import { browser, untilPosition, untilState } from "./sale.js";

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
      assert.equal(output.match(/env\.[A-Z_]+ \(\w+\) +Durable Object/g)?.length, 7, output);
      assert.doesNotMatch(output, /WARNING/);
    }
    assert.match(await readFile(join(cwd, ".gitignore"), "utf8"), /^secrets/m);
  });

  await t.test("gives a queue through dev", async (t) => {
    const url = await startDev(t, project);
    await (await newPage(t, `${url}/tickets/`)).getByText("This is your site").waitFor();
    await untilPosition(await newPage(t, `${url}/tickets/`), 1);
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
    const flags = "--strict --noEmit --module preserve --target es2023".split(" ");
    await succeed(join(ROOT, "node_modules/.bin/tsc"), [...flags, "main.ts"], { cwd });
    await build({ root: cwd, logLevel: "error" });

    const page = await newPage(t, home);
    await untilState(page, "admitted");
    await page.waitForFunction(() => document.title === "ADMITTED");
  });
});
