// The command behind `make keys`, run in a scratch folder so that real secrets are never touched.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../../../scripts/lib/project.js";
import { readSecrets } from "../../../scripts/lib/secrets.js";
import { temporaryFolder } from "../../support/programs/make.js";

function runKeys(cwd, ...step) {
  const options = { cwd, encoding: "utf8" };
  const { status, stdout } = spawnSync(
    process.execPath,
    [join(ROOT, "cli/anteroom.js"), "keys", ...step],
    options,
  );
  const { ADMIN_TOKEN, SIGNING_KEYS } = readSecrets(join(cwd, "secrets.json"));
  return { status, stdout, ADMIN_TOKEN, keys: JSON.parse(SIGNING_KEYS).keys };
}

test("new secrets are readable only by their owner, and are not printed", async (t) => {
  const folder = await temporaryFolder(t);
  const { stdout, ADMIN_TOKEN, keys } = runKeys(folder);

  assert.equal(statSync(join(folder, "secrets.json")).mode & 0o777, 0o600);
  assert.ok(!stdout.includes(ADMIN_TOKEN) && !stdout.includes(keys[0].d));
});

test("a rotation adds a standby key, promotes it, and retires the old one", async (t) => {
  const folder = await temporaryFolder(t);
  const { ADMIN_TOKEN, keys } = runKeys(folder);
  const [signer, standby] = runKeys(folder).keys;

  assert.deepEqual([signer], keys);
  assert.deepEqual(runKeys(folder, "promote").keys, [standby, signer]);
  assert.deepEqual(runKeys(folder, "retire").keys, [standby]);
  for (const step of ["promote", "retire", "shuffle"]) {
    assert.partialDeepStrictEqual(runKeys(folder, step), {
      status: 2,
      ADMIN_TOKEN,
      keys: [standby],
    });
  }
});
