// Makes the Worker's secrets, and keeps them in the JSON format that wrangler uploads.

import { generateKeyPairSync, randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** @typedef {{ADMIN_TOKEN: string, SIGNING_KEYS: string}} Secrets */
/** @typedef {import("node:crypto").JsonWebKey & {kid: string}} SigningKey */

/** @returns {SigningKey} */
export function newSigningKey() {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  // The id is short because every ticket and token carries it.
  return { ...privateKey.export({ format: "jwk" }), kid: randomBytes(4).toString("hex") };
}

/** @returns {Secrets} */
export function newSecrets() {
  return {
    ADMIN_TOKEN: randomBytes(32).toString("base64url"),
    SIGNING_KEYS: JSON.stringify({ keys: [newSigningKey()] }),
  };
}

/**
 * @param {string} file
 * @returns {Secrets | undefined}
 */
export function readSecrets(file) {
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
}

/**
 * Replaces the file in one step, as half a file would lose the keys. Only its owner can read it.
 * @param {string} file
 * @param {Secrets} secrets
 */
export function writeSecrets(file, secrets) {
  const draft = `${file}.new`;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(draft, `${JSON.stringify(secrets, null, 2)}\n`, { mode: 0o600 });
  renameSync(draft, file);
}

/**
 * The secrets of a state folder, made on first use so that tickets and tokens outlive a restart.
 * @param {string} state
 */
export function localSecrets(state) {
  const file = join(state, "secrets.json");
  let secrets = readSecrets(file);
  if (!secrets) writeSecrets(file, (secrets = newSecrets()));
  return { file, ...secrets };
}
