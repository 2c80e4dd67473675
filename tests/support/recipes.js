// The settings that the docs give for each kind of shop, so that tests run what readers copy.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/lib/project.js";

/** The shops that have a guide. Any other has a heading in the framework reference. */
const GUIDES = {
  "Next.js": "guides/nextjs.md",
  "A server-rendered shop": "guides/connect.md",
};

/** The first JSON block in a shop's guide, or under its heading. */
export function recipe(shop) {
  const text = shop in GUIDES ? read(GUIDES[shop]) : sectionOf("reference/frameworks.md", shop);
  const json = text?.match(/^```json\b[^\n]*\n(.*?)^```/ms)?.[1];
  assert.ok(json, `the docs have no settings for "${shop}"`);
  const settings = JSON.parse(json);
  // A guide lets in one shopper for a first trial, and tells the reader to raise that cap.
  delete settings.maxActive;
  return settings;
}

function read(page) {
  return readFileSync(join(ROOT, "docs", page), "utf8");
}

function sectionOf(page, heading) {
  const sections = read(page).split(/^#+ /m);
  return sections.find((text) => text.startsWith(`${heading}\n`));
}
