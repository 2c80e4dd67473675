// Makes a test of the tutorial and of each guide. reader.js says what is done with each kind of code block.
//
// For one page: node --test --test-name-pattern=presale.md 'tests/e2e/docs/guides-*.test.js'

import { readFileSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../../../scripts/lib/project.js";
import { follow } from "./reader.js";

const TUTORIAL = "docs/start.md";
const GUIDES = readdirSync(join(ROOT, "docs/guides"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/guides/${name}`);

/** Tests the pages whose names it selects. All of them in one file would come close to a file's time limit. */
export function testPages(isSelected) {
  for (const page of [TUTORIAL, ...GUIDES].filter((page) => isSelected(basename(page)))) {
    test(basename(page), (t) =>
      follow(t, page, readFileSync(join(ROOT, page), "utf8"), { isTutorial: page === TUTORIAL }),
    );
  }
}
