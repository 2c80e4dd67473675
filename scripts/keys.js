// `make keys`: makes production secrets, and walks through the rotation of the signing key.
//
// The first key signs and all keys verify. A rotation takes three uploads, so that a key is known
// everywhere before it signs, and is kept until nothing that it signed is still in use.

import { newSecrets, newSigningKey, readSecrets, writeSecrets } from "./lib/secrets.js";

/** @typedef {import("./lib/secrets.js").SigningKey} SigningKey */

const FILE = "secrets.json";
const UPLOAD = `npx wrangler secret bulk ${FILE}`;

/** @type {Record<string, {needs: number, apply: (keys: SigningKey[]) => SigningKey[], next: string}>} */
const STEPS = {
  add: {
    needs: 1,
    apply: (keys) => [...keys, newSigningKey()],
    next: "Once origins have fetched the new JWKS: make keys STEP=promote",
  },
  promote: {
    needs: 2,
    apply: (keys) => [...keys.slice(-1), ...keys.slice(0, -1)],
    next: "Once everyone who is waiting or shopping now has left: make keys STEP=retire",
  },
  retire: {
    needs: 2,
    apply: (keys) => keys.slice(0, 1),
    next: "That completes the rotation.",
  },
};

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(message);
  process.exit(1);
}

function create() {
  writeSecrets(FILE, newSecrets());
  console.log(`Wrote ADMIN_TOKEN and SIGNING_KEYS to ${FILE}. Keep a copy somewhere safe.`);
  console.log(`Next: npx wrangler deploy --secrets-file ${FILE}`);
}

/**
 * @param {import("./lib/secrets.js").Secrets} secrets
 * @param {string} name
 */
function rotate(secrets, name) {
  if (!Object.hasOwn(STEPS, name)) fail(`STEP must be one of: ${Object.keys(STEPS).join(", ")}`);
  const step = STEPS[name];
  const before = JSON.parse(secrets.SIGNING_KEYS).keys;
  if (before.length < step.needs) fail(`There is no key to ${name}. To add one: make keys`);

  const keys = step.apply(before);
  writeSecrets(FILE, { ...secrets, SIGNING_KEYS: JSON.stringify({ keys }) });
  console.log(`Keys in ${FILE}, the signer first: ${keys.map((key) => key.kid).join(", ")}`);
  console.log(`Next: ${UPLOAD}\n${step.next}`);
}

const secrets = readSecrets(FILE);
if (secrets) rotate(secrets, process.env.STEP || "add");
else if (process.env.STEP) fail(`There is no ${FILE} to rotate. To make one: make keys`);
else create();
