// The data centre's cache. Any Worker on the zone can open it, and the catalog holds secrets and
// unrevealed seeds, so every entry is encrypted and tied to its URL.

const NONCE_BYTES = 12;

/** An entry is also the last good copy in an outage, however long ago it was written. */
const HEADERS = { "cache-control": `max-age=${30 * 24 * 3600}` };

/**
 * Returns the entry's text, if there is one.
 * @param {string} url
 * @param {Uint8Array<ArrayBuffer>} secret
 */
export async function readCache(url, secret) {
  const entry = await (await open()).match(url);
  if (!entry) return undefined;
  const bytes = new Uint8Array(await entry.arrayBuffer());
  const [nonce, sealed] = [bytes.subarray(0, NONCE_BYTES), bytes.subarray(NONCE_BYTES)];
  const plain = await crypto.subtle.decrypt(cipher(url, nonce), await keyFrom(secret), sealed);
  return new TextDecoder().decode(plain);
}

/**
 * @param {string} url
 * @param {Uint8Array<ArrayBuffer>} secret
 * @param {string} text
 */
export async function writeCache(url, secret, text) {
  const nonce = crypto.getRandomValues(new Uint8Array(NONCE_BYTES));
  const plain = new TextEncoder().encode(text);
  const sealed = await crypto.subtle.encrypt(cipher(url, nonce), await keyFrom(secret), plain);
  await (await open()).put(url, new Response(new Blob([nonce, sealed]), { headers: HEADERS }));
}

/** A named cache is apart from the zone's own, so no request from outside is answered from it. */
function open() {
  return caches.open("anteroom");
}

/** @param {Uint8Array<ArrayBuffer>} secret */
function keyFrom(secret) {
  return crypto.subtle.importKey("raw", secret, "AES-GCM", false, ["encrypt", "decrypt"]);
}

/**
 * @param {string} url
 * @param {Uint8Array<ArrayBuffer>} nonce
 */
function cipher(url, nonce) {
  return { name: "AES-GCM", iv: nonce, additionalData: new TextEncoder().encode(url) };
}
