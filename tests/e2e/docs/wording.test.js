// The manual stays short, and speaks to people who have the package and no clone.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../../../scripts/lib/project.js";

const read = (file) => readFileSync(join(ROOT, file), "utf8");

const USERS_PAGES = readdirSync(join(ROOT, "docs"), { recursive: true })
  .filter((name) => name.endsWith(".md") && !name.startsWith("internals/"))
  .map((name) => `docs/${name}`);

test("the tutorial, how it works and the guides are together under 12,000 words", () => {
  const pages = USERS_PAGES.filter((page) => !page.startsWith("docs/reference/"));
  const words = pages.flatMap((page) => read(page).match(/\S+/g)).length;
  assert.ok(words < 12_000, `they have ${words} words`);
});

const TARGETS = read("Makefile")
  .match(/^[a-z-]+(?=:)/gm)
  .join("|");

const CONTRIBUTORS_WORDS = {
  // In prose, "make keys" may be plain English. A command is in backticks, or has a line to itself.
  "a make target": new RegExp(`\`make (${TARGETS})\\b|^\\s*make (${TARGETS})( [A-Z]+=|$)`),
  cargo: /\bcargo\b/i,
  "a path under tests/": /(?<![\w-])tests\/\w/,
  // An example's id is as a rule of another length, or in a string.
  "a commit hash": /(?<![\w"#/=.-])(?=\w*\d)(?=\w*[a-f])([\da-f]{7,10}|[\da-f]{40})(?![\w"-])/,
};

for (const [what, pattern] of Object.entries(CONTRIBUTORS_WORDS)) {
  test(`no page for users names ${what}`, () => {
    const found = USERS_PAGES.flatMap((page) =>
      read(page)
        // Readers do not see a comment, which may tell contributors what generates a table.
        .replaceAll(/<!--.*?-->/g, "")
        .split("\n")
        .flatMap((line, index) => (pattern.test(line) ? `${page}:${index + 1}: ${line}` : [])),
    );
    assert.deepEqual(found, []);
  });
}
