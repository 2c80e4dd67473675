/** Renews a shopper's session while they type, click or scroll. */

const ACTIVITY = ["keydown", "input", "pointerdown", "scroll", "touchmove", "wheel"];

/** How long to wait when there is no session to renew, and after a first failure. */
const NO_SESSION_MS = 30_000;
const FIRST_RETRY_MS = 2_000;
const TIMEOUT_MS = 10_000;

/**
 * Finds the tag that has loaded one of Anteroom's scripts. A module has no `currentScript`, and a classic
 * script no `import.meta`.
 * @param {string} name
 */
export function ownTag(name) {
  return /** @type {HTMLScriptElement | null} */ (
    document.currentScript ?? document.querySelector(`script[src*="/_anteroom/${name}"]`)
  );
}

/**
 * @param {HTMLScriptElement | null} script It says where Anteroom runs, and may name an event.
 * @returns {() => void} Call it when a new session has begun, whose renewal may be due sooner.
 */
export function keepAlive(script) {
  /** Whether the shopper has done anything since the last renewal. Opening the page counts. */
  let wasActive = true;
  let isResting = false;
  let retryMs = FIRST_RETRY_MS;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let rest;

  /** @param {Event} event */
  function noteActivity({ isTrusted }) {
    wasActive ||= isTrusted;
    renewIfActive();
  }

  function wake() {
    clearTimeout(rest);
    isResting = false;
    renewIfActive();
  }

  async function renewIfActive() {
    if (isResting || !wasActive) return;
    [isResting, wasActive] = [true, false];
    let pauseMs = retryMs;
    try {
      pauseMs = await renew(script);
      retryMs = FIRST_RETRY_MS;
    } catch {
      wasActive = true;
      retryMs = Math.min(2 * retryMs, NO_SESSION_MS);
    }
    rest = setTimeout(wake, pauseMs);
  }

  for (const type of ACTIVITY)
    addEventListener(type, noteActivity, { capture: true, passive: true });
  renewIfActive();
  return wake;
}

/**
 * @param {HTMLScriptElement | null} script
 * @returns {Promise<number>} The time until the next renewal is due.
 */
async function renew(script) {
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
