// The settings that the guide "Connect your shop" gives, so that tests run what readers copy.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/lib/project.js";

const GUIDE = readFileSync(join(ROOT, "docs/guides/connect.md"), "utf8");

/** The JSON under a heading. */
export function recipe(heading) {
  const section = GUIDE.split(/^#+ /m).find((text) => text.startsWith(`${heading}\n`));
  const json = section?.match(/^```json\n(.*?)^```/ms)?.[1];
  assert.ok(json, `the guide has no settings under "${heading}"`);
  return JSON.parse(json);
}
