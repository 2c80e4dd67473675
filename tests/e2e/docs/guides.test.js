// The code blocks of the tutorial and of each guide work. reader.js says what is done with each kind of block.
//
// For one page: node --test --test-name-pattern=presale.md tests/e2e/docs/guides.test.js

import { readFileSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../../../scripts/lib/project.js";
import { follow } from "./reader.js";

const TUTORIAL = "docs/start.md";
const GUIDES = readdirSync(join(ROOT, "docs/guides"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/guides/${name}`);

for (const page of [TUTORIAL, ...GUIDES]) {
  test(basename(page), (t) =>
    follow(t, page, readFileSync(join(ROOT, page), "utf8"), { isTutorial: page === TUTORIAL }),
  );
}
