// A reader's terminal: a folder, variables that go on from one command to the next, and `anteroom dev` beside it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { cp, mkdir, mkdtemp, rm, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import manifest from "../../../package.json" with { type: "json" };
import { ROOT } from "../../../scripts/lib/project.js";
import { eventually, startOrigin } from "../../support/index.js";

export const PACKAGE = `anteroom-${manifest.version}.tgz`;

/** Where the pages say that Anteroom and the reader's own site are. */
export const PAGES_URL = "http://127.0.0.1:8787";
const ANTEROOM_HOST = /(127\.0\.0\.1|localhost):8787/g;
const SITE_HOST = /(127\.0\.0\.1|localhost):3000/g;

/** Far longer than any command takes, even on a busy machine. */
const PATIENCE_MS = 120_000;

/** Fills `modules` as `npm install` would. The package is a copy, so that a page cannot change the checkout. */
async function install(modules) {
  const filter = (path) => !["node_modules", ".next", "vendor"].includes(basename(path));
  for (const name of ["package.json", ...manifest.files.filter((name) => name[0] !== "!")])
    await cp(join(ROOT, name), join(modules, "anteroom", name), { recursive: true, filter });
  for (const name of Object.keys(manifest.dependencies))
    await symlink(join(ROOT, "node_modules", name), join(modules, name));
  await mkdir(join(modules, ".bin"));
  await symlink(join(modules, "anteroom", manifest.bin.anteroom), join(modules, ".bin/anteroom"));
  await symlink(join(ROOT, "node_modules/.bin/wrangler"), join(modules, ".bin/wrangler"));
}

/** The process groups of the commands that are running. A Ctrl-C does not reach them, so they are ended on exit. */
const running = new Set();
process.on("exit", () => running.forEach(kill));

function kill(group) {
  try {
    if (running.has(group)) process.kill(-group, "SIGKILL");
  } catch {
    // It has just ended.
  }
}

export class Terminal {
  /** The shell's variables, with addresses as the page spells them. */
  variables;
  /** The local Worker while it runs: its `host`, its admin `token` and `stop`. */
  dev;
  #home;
  #site;
  #stops = [];

  /** Opens one in an empty folder. All that it starts is stopped when test `t` ends. */
  static async open(t) {
    const terminal = new Terminal();
    const home = (terminal.#home = await mkdtemp(join(tmpdir(), "anteroom-")));
    t.after(() => terminal.#close());
    terminal.#site = await startOrigin();
    await install(join(home, ".installed/node_modules"));
    await mkdir(join(home, "project"));
    // Nothing else is inherited, so no command finds an account or a proxy.
    terminal.variables = {
      PATH: `${dirname(process.execPath)}:${process.env.PATH}`,
      HOME: home,
      TMPDIR: home,
      PWD: join(home, "project"),
      NODE_OPTIONS: `--import=${new URL("loopback.js", import.meta.url)}`,
      NODE_COMPILE_CACHE: join(tmpdir(), "node-compile-cache"),
      GIT_ALLOW_PROTOCOL: "file",
      WRANGLER_SEND_METRICS: "false",
      WRANGLER_HIDE_BANNER: "true",
      npm_config_offline: "true",
      npm_config_update_notifier: "false",
    };
    return terminal;
  }

  /** Puts the test's own addresses in place of the page's. */
  localise(text) {
    return text
      .replaceAll(ANTEROOM_HOST, this.dev?.host ?? "127.0.0.1:0")
      .replaceAll(SITE_HOST, new URL(this.#site.url).host);
  }

  /** Runs a command, which must end with `expected`, and resolves to what it printed. */
  async run(command, expected = 0) {
    const { ended, output, note, stop } = await this.#spawn(command);
    const timer = setTimeout(stop, PATIENCE_MS);
    const [code, signal] = await ended.finally(() => clearTimeout(timer));
    assert.ok(!signal, `it did not end\n${output()}`);
    assert.ok(!note("refused"), note("refused"));
    const status = code || Number(note("status"));
    assert.ok(status === expected, `it ended with ${status}, not ${expected}\n${output()}`);

    const all = note("variables");
    const lines = (this.dev ? all.replaceAll(this.dev.host, "127.0.0.1:8787") : all).split("\0");
    this.variables = Object.fromEntries(lines.filter(Boolean).map((line) => line.split(/=(.*)/s)));
    return output();
  }

  /** Starts a command that goes on, and resolves once it has printed `pattern`. */
  async start(command, pattern) {
    const { ended, output, stop } = await this.#spawn(command);
    let hasEnded = false;
    ended.then(() => (hasEnded = true));
    await eventually(() => hasEnded || pattern.test(output()), { timeoutMs: PATIENCE_MS });
    assert.ok(!hasEnded, `it did not go on\n${output()}`);
    return { match: output().match(pattern), stop };
  }

  /** Starts the local Worker, in place of any that is running. */
  async startDev(command) {
    await this.stopDev();
    const ready = /listening on http:\/\/(\S+)\n.*ADMIN_TOKEN in (.+)\n/;
    const { match, stop } = await this.start(command, ready);
    const secrets = JSON.parse(readFileSync(this.path(match[2]), "utf8"));
    this.dev = { host: match[1], token: secrets.ADMIN_TOKEN, stop };
  }

  async stopDev() {
    await this.dev?.stop();
    this.dev = undefined;
  }

  path(name) {
    const path = join(this.variables.PWD, name);
    assert.ok(path.startsWith(`${this.#home}/`), `${name} is outside the project`);
    return path;
  }

  async #spawn(command) {
    const notes = await mkdtemp(join(this.#home, ".notes-"));
    const variables = Object.entries(this.variables).map(([k, text]) => [k, this.localise(text)]);
    const env = {
      ...Object.fromEntries(variables),
      BASH_ENV: join(import.meta.dirname, "stand-ins.sh"),
      DOCS_URL: this.localise(PAGES_URL),
      DOCS_TOKEN: this.dev?.token ?? "",
      DOCS_PACKAGE: PACKAGE,
      DOCS_INSTALLED: join(this.#home, ".installed/node_modules"),
      DOCS_NOTES: notes,
    };
    // In a process group of its own, the command can be stopped with all that it has started.
    const options = { cwd: env.PWD, env, detached: true, stdio: ["ignore", "pipe", "pipe"] };
    const shell = spawn("bash", ["-c", this.localise(command)], options);
    let output = "";
    for (const stream of [shell.stdout, shell.stderr]) stream.on("data", (it) => (output += it));

    running.add(shell.pid);
    const ended = once(shell, "close").finally(() => running.delete(shell.pid));
    const stop = () => (kill(shell.pid), ended);
    this.#stops.push(stop);
    const note = (name) =>
      existsSync(join(notes, name)) ? readFileSync(join(notes, name), "utf8") : "";
    return { ended, stop, note, output: () => output };
  }

  async #close() {
    await Promise.all(this.#stops.map((stop) => stop()));
    await this.#site?.stop();
    await rm(this.#home, { recursive: true, force: true, maxRetries: 5 });
  }
}
