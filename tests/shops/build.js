// Builds the shops for production, in the folder SHOPS: node tests/shops/build.js [APP...]

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { ROOT } from "../../scripts/lib/project.js";
import { APPS, BUILT, ENV } from "./apps.js";

/** What running an example in place leaves behind. */
const GENERATED = ["node_modules", "build", ".next", ".react-router"];

const SCRIPT_TAG = '<script src="/_anteroom/shop.js" />';

/** Prints nothing unless it fails. */
function npm(cwd, ...args) {
  return execFileSync("npm", args, { cwd, env: ENV, encoding: "utf8", stdio: "pipe" });
}

function pack() {
  const printed = npm(ROOT, "pack", "--silent", "--pack-destination", BUILT);
  return join(BUILT, printed.match(/anteroom-\S+\.tgz/)[0]);
}

function copy(source, folder) {
  const filter = (path) => !GENERATED.includes(basename(path));
  cpSync(join(ROOT, source), folder, { recursive: true, filter });
}

function removeScriptTag(file) {
  const text = readFileSync(file, "utf8");
  assert.ok(text.includes(SCRIPT_TAG), `${file} does not load shop.js`);
  writeFileSync(file, text.replace(SCRIPT_TAG, ""));
}

function build(name, tarball) {
  const { source, layout } = APPS[name];
  const folder = join(BUILT, name);
  rmSync(folder, { recursive: true, force: true });
  copy(source, folder);

  const flags = ["--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund"];
  npm(folder, "ci", ...flags);
  if (source.startsWith("examples/")) npm(folder, "install", "--no-save", ...flags, tarball);
  npm(folder, "run", "build");

  if (layout) {
    // In a subfolder, the second build finds the packages of the first.
    const untagged = join(folder, "untagged");
    copy(source, untagged);
    rmSync(join(untagged, "package-lock.json"));
    removeScriptTag(join(untagged, layout));
    npm(untagged, "run", "build");
  }
}

mkdirSync(BUILT, { recursive: true });
const tarball = pack();
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(APPS)) {
  console.error(`anteroom: building the ${name} shop`);
  build(name, tarball);
}
