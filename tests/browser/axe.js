// The accessibility check that each state of a page must pass.

import assert from "node:assert/strict";
import axe from "axe-core";

/** Fails on anything that axe rates serious or critical, or with `strictly` on all that it finds, in the light or the dark scheme. */
export async function assertAccessible(page, { strictly = false } = {}) {
  await page.evaluate(axe.source);
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate("axe.run()");
    const serious = violations
      .filter(({ impact }) => strictly || impact === "serious" || impact === "critical")
      .map(({ id, nodes }) => `${colorScheme}: ${id} at ${nodes.map(({ target }) => target)}`);
    assert.deepEqual(serious, []);
  }
}
