// Follows a page as its reader would, one code block after another. A block's info string says what to do with it:
//
//   sh                 Each command must succeed. stand-ins.sh keeps it on this machine.
//   sh status=1        The same, but the last command must end with that status.
//   LANG file=PATH     The whole file, which is saved. Settings are validated and applied.
//   json add=PATH      Settings that are merged into that file. With toml, the same for wrangler.toml.
//   LANG from=PATH     An excerpt, whose lines must appear in order in that file of the repository.
//   text, js, html, …  Not run, though code must parse. Neither sh nor json may go unchecked.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import Ajv from "ajv";
import { format } from "prettier";
import { parsers } from "prettier/plugins/markdown";
import * as TOML from "smol-toml";
import schema from "../../../build/event.schema.json" with { type: "json" };
import { isObject } from "../../../cli/settings/leaves.js";
import { ROOT } from "../../../scripts/lib/project.js";
import { newSecrets, writeSecrets } from "../../../scripts/lib/secrets.js";
import { API } from "../../support/index.js";
import { PACKAGE, PAGES_URL, Terminal } from "./terminal.js";

const parsedAs = (parser) => (text) => format(text, { parser });
const unparsed = () => {};

/** The languages that a block may have, each with what throws at a mistake in its syntax. */
const LANGUAGES = {
  json: JSON.parse,
  toml: TOML.parse,
  js: parsedAs("babel"),
  jsx: parsedAs("babel"),
  ts: parsedAs("typescript"),
  tsx: parsedAs("typescript"),
  html: parsedAs("html"),
  css: parsedAs("css"),
  yaml: parsedAs("yaml"),
  ...Object.fromEntries(
    ["sh", "text", "csv", "http", "jinja", "php", "python", "mermaid"].map((it) => [it, unparsed]),
  ),
};

const MERGEABLE = { json: JSON, toml: TOML };
const SETTINGS_FILE = /^(events|pools)\/[^/]+\.json$/;
const WORKER_FILE = /^(wrangler\.toml|worker\.[jt]s|\.dev\.vars)$/;

/** A reader who has deployed has these files. A guide starts with each, unless it has the command that makes it. */
const DEPLOYMENTS_SECRETS = {
  "secrets.json": "npx anteroom keys",
  "secrets.staging.json": "npx anteroom keys --file secrets.staging.json",
};

const ajv = new Ajv({ validateFormats: false, allErrors: true });
const fitsSchema = ajv.compile(schema);

/**
 * Throws at the first block that fails, with the page's `name` and the line.
 * A guide starts in the project that the tutorial leaves, and the tutorial in an empty folder.
 */
export async function follow(t, name, markdown, { isTutorial = false } = {}) {
  const reader = new Reader(await Terminal.open(t), name);
  if (!isTutorial) await reader.makeProject(markdown);
  for (const block of blocksIn(await parsers.markdown.parse(markdown))) await reader.take(block);
  await reader.finish();
}

function blocksIn({ type, lang, meta, value, position, children = [] }) {
  if (type !== "code") return children.flatMap(blocksIn);
  return [{ language: lang, meta: meta ?? "", text: `${value}\n`, line: position.start.line }];
}

/** Cuts a block into commands, each of as many lines as bash needs. */
function commandsIn(block) {
  const commands = [];
  let text = "";
  for (const [index, line] of block.text.split("\n").entries()) {
    if (!text && /^\s*(#|$)/.test(line)) continue;
    if (!text) commands.push({ line: block.line + 1 + index });
    commands.at(-1).text = text += `${line}\n`;
    if (!line.endsWith("\\") && spawnSync("bash", ["-n", "-c", text]).stderr.length === 0)
      text = "";
  }
  return commands;
}

async function assertExcerpt(text, file) {
  const linesOf = (all) => all.split("\n").map((line) => line.trim());
  const source = linesOf(await readFile(join(ROOT, file), "utf8"));
  let next = 0;
  for (const line of linesOf(text).filter(Boolean)) {
    next = source.indexOf(line, next) + 1;
    assert.ok(next > 0, `${file} does not go on with: ${line}`);
  }
}

function merged(base, added) {
  if (!isObject(base) || !isObject(added)) return added;
  const changes = Object.entries(added).map(([key, value]) => [key, merged(base[key], value)]);
  return { ...base, ...Object.fromEntries(changes) };
}

class Reader {
  #terminal;
  #page;
  /** Whether the reader has `anteroom dev` running by now. */
  #expectsDev = false;
  /** The line of the last block to change each settings file that may not have been applied yet. */
  #unapplied = new Map();
  /** The line of the last change to the Worker, until Wrangler has built it. */
  #undeployed;
  /** For each secret that settings take from a variable, a value in case the page leaves it to the reader. */
  #spareSecrets = new Map();
  #hasNamedDeployment = false;
  #isGuide = false;

  constructor(terminal, page) {
    this.#terminal = terminal;
    this.#page = page;
  }

  async makeProject(markdown) {
    await this.#terminal.run(`npm install ${PACKAGE} && npx anteroom init`);
    this.#expectsDev = this.#isGuide = true;
    for (const [file, command] of Object.entries(DEPLOYMENTS_SECRETS))
      if (!markdown.includes(`${command}\n`)) writeSecrets(this.#terminal.path(file), newSecrets());
  }

  async take(block) {
    const { language, meta, text, line } = block;
    const [, option, value] = meta.match(/^(status|file|add|from)=(\S+)$/) ?? [];
    const isKnown =
      Object.hasOwn(LANGUAGES, language) &&
      (option || !meta) &&
      (option !== "status" || language === "sh") &&
      (option !== "add" || language in MERGEABLE);
    await this.#at(line, async () => {
      assert.ok(isKnown, `unknown info string "${`${language ?? ""} ${meta}`.trim()}"`);
      assert.ok(option || language !== "json", "a json block needs file=, add= or from=");
      await (option === "from" ? assertExcerpt(text, value) : LANGUAGES[language](text));
    });
    if (option === "file" || option === "add") await this.#save(block, value, option === "add");
    else if (language === "sh" && option !== "from") await this.#run(block, Number(value ?? 0));
  }

  async finish() {
    await this.#apply();
    if (this.#undeployed) await this.#at(this.#undeployed, () => this.#type("npx wrangler deploy"));
  }

  async #at(line, step) {
    try {
      await step();
    } catch (error) {
      assert.fail(`${this.#page}:${line}: ${error.message}`);
    }
  }

  async #save({ language, text, line }, name, isAddition) {
    const terminal = this.#terminal;
    if (this.#unapplied.has(name)) await this.#apply();
    await this.#at(line, async () => {
      const path = terminal.path(name);
      if (isAddition) {
        const { parse, stringify } = MERGEABLE[language];
        text = stringify(merged(parse(await readFile(path, "utf8")), parse(text)));
      }
      if (WORKER_FILE.test(name)) {
        // It would reload by itself, but at a moment that nobody can wait for.
        await terminal.stopDev();
        this.#undeployed = line;
      } else if (SETTINGS_FILE.test(name) || text.includes(":8787")) await this.#needDev();
      if (SETTINGS_FILE.test(name)) this.#noteSettings(name, text, line);
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, terminal.localise(text));
    });
  }

  #noteSettings(name, text, line) {
    if (name.startsWith("events/") && !fitsSchema(JSON.parse(text))) {
      const describe = ({ instancePath, message, params }) =>
        `${instancePath} ${message} ${params.additionalProperty ?? ""}`.trim();
      assert.fail(`${name} breaks the schema: ${fitsSchema.errors.map(describe).join("; ")}`);
    }
    for (const [, variable] of text.matchAll(/"env": *"(\w+)"/g))
      this.#spareSecrets.set(variable, `whsec_${randomBytes(32).toString("base64")}`);
    this.#unapplied.set(name, line);
  }

  /** Puts the secrets that the page has not set in front of a command of the test's own. */
  #withSecrets(command) {
    const settings = [...this.#spareSecrets].map(
      ([name, spare]) => `${name}=\${${name}:-${spare}}`,
    );
    return [...settings, command].join(" ");
  }

  /** Has the Worker take the settings that have changed, in case the page has not. */
  async #apply() {
    if (this.#unapplied.size === 0) return;
    const [names, lines] = [[...this.#unapplied.keys()], [...this.#unapplied.values()]];
    this.#unapplied.clear();
    await this.#at(lines.join(","), async () => {
      await this.#needDev();
      const asAdmin = "ANTEROOM_URL=$DOCS_URL ANTEROOM_TOKEN=$DOCS_TOKEN";
      const apply = `${asAdmin} npx anteroom apply --overwrite ${names.join(" ")}`;
      await this.#terminal.run(this.#withSecrets(apply));
    });
  }

  async #run(block, lastStatus) {
    // What such a block prints, and its status, depend on what has yet to be applied.
    if (!/anteroom (apply|diff|dev)/.test(block.text)) await this.#apply();
    const commands = commandsIn(block);
    for (const command of commands) {
      const status = command === commands.at(-1) ? lastStatus : 0;
      await this.#at(command.line, () => this.#type(command.text, status));
    }
  }

  async #type(command, status = 0) {
    const terminal = this.#terminal;
    // The terminal puts these in the background itself.
    const inForeground = command.replace(/\s+(>|&\s).*/s, "");
    if (/npx anteroom dev\b/.test(command)) return this.#startDev(inForeground);
    if (!/^npx (wrangler|anteroom (keys|rehearse))/.test(command)) await this.#needDev();
    if (/ --watch\b/.test(command)) return terminal.start(inForeground, /\n.+\n/);

    const tokenBefore = terminal.variables.ANTEROOM_TOKEN;
    await terminal.run(command, status);
    if (/wrangler deploy\b/.test(command)) this.#undeployed = undefined;
    await this.#stayLocal(tokenBefore);
  }

  /** Most of a page's time goes into starting the Worker, so that waits until the page needs it. */
  async #needDev() {
    if (this.#expectsDev && !this.#terminal.dev)
      await this.#startDev(this.#withSecrets("npx anteroom dev"));
  }

  async #startDev(command) {
    const terminal = this.#terminal;
    await terminal.startDev(command);
    this.#expectsDev = true;
    if (!this.#isGuide) return;
    terminal.variables.ANTEROOM_URL ??= PAGES_URL;
    terminal.variables.ANTEROOM_TOKEN ??= terminal.dev.token;
  }

  /** Once a page has named a deployment, the local Worker stands in for it, and its token for the deployment's. */
  async #stayLocal(tokenBefore) {
    const { variables, dev } = this.#terminal;
    const isRemote = variables.ANTEROOM_URL?.startsWith("https://");
    if (isRemote) [variables.ANTEROOM_URL, this.#hasNamedDeployment] = [PAGES_URL, true];
    if (!dev || !this.#hasNamedDeployment) return;
    if (!isRemote && variables.ANTEROOM_TOKEN === tokenBefore) return;
    const headers = { Authorization: `Bearer ${variables.ANTEROOM_TOKEN}` };
    const { ok } = await fetch(`http://${dev.host}${API}/admin/me`, { headers });
    if (!ok && variables.ANTEROOM_TOKEN) variables.ANTEROOM_TOKEN = dev.token;
  }
}
