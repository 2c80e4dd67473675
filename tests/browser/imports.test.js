// The files of public/ import each other in one direction only. Imports of types count too.

import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { PUBLIC } from "../../scripts/lib/public-files.js";

/** Each folder, and the others that it may import from. Those always come above it. */
const MAY_IMPORT = {
  locales: [],
  shared: [],
  client: ["shared"],
  card: ["shared", "client"],
  waiting: ["shared", "client", "card"],
  embed: ["locales", "shared", "client", "card"],
  shop: ["shared", "embed"],
  board: ["shared"],
  "admin/common": [],
  "admin/settings": ["locales", "shared", "admin/common"],
  "admin/actions": ["admin/common", "admin/settings"],
  "admin/panels": ["admin/common", "admin/settings", "admin/actions"],
  "admin/views": ["admin/common", "admin/settings", "admin/actions", "admin/panels"],
  admin: ["admin/common", "admin/actions", "admin/views"],
};

/** The relative path in `from "…"`, `import "…"`, `import("…")` or CSS's `@import "…"`. */
const IMPORT = /\b(?:from |import[ (])"(\.[^"]+)"/g;

const imports = new Map(
  globSync("**/*.{js,css}", { cwd: PUBLIC }).map((file) => {
    const matches = [...readFileSync(join(PUBLIC, file), "utf8").matchAll(IMPORT)];
    return [file, matches.map(([, path]) => join(dirname(file), path))];
  }),
);

test("a folder imports only from the folders that it is allowed", () => {
  for (const [file, targets] of imports) {
    const folder = dirname(file);
    assert.ok(folder in MAY_IMPORT, `${file} is in no known folder`);
    for (const target of targets) {
      const allowed = [folder, ...MAY_IMPORT[folder]];
      assert.ok(allowed.includes(dirname(target)), `${file} imports ${target}`);
    }
  }
});

test("no file imports itself by way of others", () => {
  function visit(file, chain) {
    assert.ok(!chain.includes(file), [...chain, file].join(" imports "));
    for (const target of imports.get(file) ?? []) visit(target, [...chain, file]);
  }
  for (const file of imports.keys()) visit(file, []);
});
