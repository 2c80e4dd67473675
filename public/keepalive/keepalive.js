/** Renews a shopper's session while they type, click or scroll. See docs/guides/shops.md. */

const ACTIVITY = ["keydown", "input", "pointerdown", "scroll", "touchmove", "wheel"];

/** How long to wait when there is no session to renew, and after a first failure. */
const NO_SESSION_MS = 30_000;
const FIRST_RETRY_MS = 2_000;
const TIMEOUT_MS = 10_000;

// A module has no `currentScript`, and a classic script no `import.meta`.
const script = /** @type {HTMLScriptElement | null} */ (
  document.currentScript ?? document.querySelector('script[src*="/_anteroom/keepalive.js"]')
);

/** Whether the shopper has done anything since the last renewal. Opening the page counts. */
let wasActive = true;
let isResting = false;
let pauseMs = FIRST_RETRY_MS;
let retryMs = FIRST_RETRY_MS;

for (const type of ACTIVITY) addEventListener(type, noteActivity, { capture: true, passive: true });
renewIfActive();

/** @param {Event} event */
function noteActivity({ isTrusted }) {
  wasActive ||= isTrusted;
  renewIfActive();
}

async function renewIfActive() {
  if (isResting || !wasActive) return;
  [isResting, wasActive] = [true, false];
  try {
    pauseMs = await renew();
    retryMs = FIRST_RETRY_MS;
  } catch {
    wasActive = true;
    pauseMs = retryMs;
    retryMs = Math.min(2 * retryMs, NO_SESSION_MS);
  }
  setTimeout(() => {
    isResting = false;
    renewIfActive();
  }, pauseMs);
}

/** @returns {Promise<number>} The time until the next renewal is due. */
async function renew() {
  const url = new URL("/_anteroom/v1/keepalive", script?.src ?? location.href);
  const event = script?.dataset.event;
  url.search = String(
    new URLSearchParams(event ? { event } : { page: location.origin + location.pathname }),
  );
  const response = await fetch(url, {
    method: "POST",
    credentials: "include",
    signal: AbortSignal.timeout?.(TIMEOUT_MS),
  });
  if (!response.ok) throw new Error(`Anteroom answered ${response.status}`);
  return response.status === 204 ? NO_SESSION_MS : (await response.json()).nextRenewalMs;
}

export {};
