/**
 * Keeps the operator's token over a reload, and away from the shop's scripts, which share the dashboard's host.
 *
 * Any page in the tab can read `sessionStorage`, so the token is encrypted there. The key is in `history.state`,
 * which only the dashboard's own entries have. Signing out removes the text, and so voids every copy of the key.
 */

const STORED_AS = "anteroom.adminToken";
const CIPHER = "AES-GCM";

/** @type {{key: Uint8Array<ArrayBuffer>, iv: Uint8Array<ArrayBuffer>} | null} */
let secret = history.state;

/** @param {string} token Over plain HTTP browsers do not encrypt, so there it is not kept. */
export async function keep(token) {
  if (!isSecureContext) return;
  const random = (/** @type {number} */ bytes) => crypto.getRandomValues(new Uint8Array(bytes));
  secret = { key: random(32), iv: random(12) };
  const sealed = await cipher("encrypt", new TextEncoder().encode(token));
  sessionStorage.setItem(STORED_AS, JSON.stringify([...new Uint8Array(sealed)]));
  markEntry();
}

/** Resolves to the token that was kept, if this entry of the history has its key. */
export async function recall() {
  try {
    const sealed = Uint8Array.from(JSON.parse(sessionStorage.getItem(STORED_AS) ?? ""));
    return new TextDecoder().decode(await cipher("decrypt", sealed));
  } catch {
    forget();
    return undefined;
  }
}

export function forget() {
  secret = null;
  sessionStorage.removeItem(STORED_AS);
}

/** Gives the key to the current entry of the history. Following a link makes one that has none. */
export function markEntry() {
  history.replaceState(secret, "");
}

/**
 * Takes the dashboard out of the hands of a shop's service worker, which would see each request with its token and
 * might cache it where the shop's pages can read. Of two service workers, the one with the longer path counts.
 */
export async function leaveShopsWorker() {
  const workers = navigator.serviceWorker;
  const own = new URL("/_anteroom/admin/worker.js", location.href).href;
  const isShops = workers?.controller && workers.controller.scriptURL !== own;
  const replaced = new Promise((resolve) => workers?.addEventListener("controllerchange", resolve));
  const registered = workers?.register(own);
  if (isShops) await Promise.all([registered, replaced]);
  else registered?.catch(() => {});
}

/**
 * @param {"encrypt" | "decrypt"} direction
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
async function cipher(direction, bytes) {
  if (!secret) throw new Error("there is no key");
  const key = await crypto.subtle.importKey("raw", secret.key, CIPHER, false, [direction]);
  return crypto.subtle[direction]({ name: CIPHER, iv: secret.iv }, key, bytes);
}
