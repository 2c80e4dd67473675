// `dev`, started in the background: it says why it stops, or goes on.

import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdir, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, test } from "node:test";
import { eventually, sleep } from "../../support/index.js";
import { COMMAND, startCommand } from "../../support/programs/command.js";
import { temporaryFolder } from "../../support/programs/make.js";
import { lineFinder, run, start } from "../../support/programs/program.js";

/** Starts `dev` in the background of a shell, which ends once `dev` is listening. Its events/ is empty. */
async function startInShell(t, flags) {
  const cwd = await temporaryFolder(t);
  await mkdir(join(cwd, "events"));
  const script = `"$0" "$1" dev --port 0 ${flags} & echo $!; read line`;
  const shell = start(t, "sh", ["-c", script, process.execPath, COMMAND], { cwd, stdio: "pipe" });
  const untilError = lineFinder(shell.child.stderr);
  const pid = Number(await shell.untilLine(/^\d+$/));
  let hasEnded = false;
  const ended = once(shell.child.stdout, "close").then(() => (hasEnded = true));
  t.after(() => hasEnded || process.kill(pid));
  const [url] = (await shell.untilLine(/listening/)).match(/http\S+/);
  shell.child.stdin.end();
  await once(shell.child, "exit");
  return { url, pid, ended, untilError };
}

const untilGone = (url) => eventually(() => assert.rejects(fetch(url)));

describe("dev", { concurrency: 2 }, () => {
  test("says why it stops when its shell ends, and leaves no runtime behind", async (t) => {
    const dev = await startInShell(t, "");
    await dev.untilError(/stopping, because the shell .* has ended.*--keep-running/);
    await dev.ended;
    await untilGone(dev.url);
  });

  test("outlives its shell with --keep-running, until it is told to stop", async (t) => {
    const dev = await startInShell(t, "--keep-running");
    // Nothing is to happen, so this gives it several of the looks that it takes at its parent.
    await sleep(2500);
    assert.match(await (await fetch(dev.url)).text(), /This is your site/);
    process.kill(dev.pid);
    await dev.ended;
    await untilGone(dev.url);
  });

  test("says why it stops when npx is killed outright, and leaves no runtime behind", async (t) => {
    const cwd = await temporaryFolder(t);
    await mkdir(join(cwd, "node_modules/.bin"), { recursive: true });
    await writeFile(join(cwd, "package.json"), "{}");
    await symlink(COMMAND, join(cwd, "node_modules/.bin/anteroom"));
    const args = ["--offline", "--no", "--", "anteroom", "dev", "--port", "0"];
    const npx = start(t, "npx", args, { cwd, stdio: "pipe" });
    const untilError = lineFinder(npx.child.stderr);
    const [url] = (await npx.untilLine(/listening/)).match(/http\S+/);
    await npx.stop("SIGKILL");
    await untilGone(url);
    await untilError(/stopping, because the shell or program that started it has ended/);
  });

  for (const isProject of [false, true]) {
    test(`says why it stops when its terminal closes, ${isProject ? "in" : "outside"} a project`, async (t) => {
      const cwd = await temporaryFolder(t);
      if (isProject) await run(process.execPath, [COMMAND, "init"], { cwd });
      const dev = startCommand(t, { env: {} }, ["dev", "--port", "0"], { cwd });
      const [url] = (await dev.untilLine(/listening/)).match(/http\S+/);
      await dev.stop("SIGHUP");
      await dev.untilError(/stopping, because its terminal has closed/);
      await untilGone(url);
    });
  }
});
