// Saves Anteroom's public keys as the two PEM files that haproxy.cfg reads, as HAProxy takes no JWKS.

import { createPublicKey } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";

const { ANTEROOM_URL, KEYS } = process.env;
if (!ANTEROOM_URL || !KEYS) throw new Error("Set ANTEROOM_URL, and KEYS to a folder.");

const response = await fetch(new URL("/_anteroom/v1/jwks.json", ANTEROOM_URL));
if (!response.ok) throw new Error(`Anteroom answered ${response.status}.`);
const { keys } = /** @type {{keys: import("node:crypto").JsonWebKey[]}} */ (await response.json());
if (keys.length > 2) throw new Error("haproxy.cfg reads two keys; finish the earlier rotation.");

// Outside a rotation there is one key, and both files hold it.
const [first, second = first] = keys;
await mkdir(KEYS, { recursive: true });
for (const [name, key] of Object.entries({ "key-1.pem": first, "key-2.pem": second })) {
  const pem = createPublicKey({ key, format: "jwk" }).export({ type: "spki", format: "pem" });
  await writeFile(join(KEYS, name), pem);
}
