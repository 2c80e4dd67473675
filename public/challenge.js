/** Takes a place by way of a Turnstile challenge, and says what went wrong if that fails. */

import { element, showState } from "./view.js";

/** @import { AnteroomClient, AnteroomError } from "./client.js" */

/**
 * The part of Turnstile's API that this page uses.
 * @typedef {object} Turnstile
 * @property {(container: HTMLElement, options: object) => string} render
 * @property {(widget: string) => void} reset
 */

const SCRIPT_URL = "https://challenges.cloudflare.com/turnstile/v0/api.js?render=explicit";
/** A filter may leave the request for the script hanging, not fail it. */
const SLOW_SCRIPT_MS = 10_000;
/** Turnstile's wide widget cannot be narrower than this. */
const MIN_WIDE_PX = 300;
const DEFAULT_RETRY_MS = 5_000;

/**
 * Reloads the page once the visitor has a place.
 * @param {AnteroomClient} client
 * @param {string} siteKey
 */
export async function challenge(client, siteKey) {
  const turnstile = await loadTurnstile();
  if (!turnstile) return showState("challenge", "unloaded");
  showState("challenge");
  const container = element("widget");
  const startOver = () => turnstile.reset(widget);
  const widget = turnstile.render(container, {
    sitekey: siteKey,
    size: container.clientWidth < MIN_WIDE_PX ? "compact" : "flexible",
    callback: (/** @type {string} */ token) =>
      join(client, token).catch((error) => explain(error, startOver)),
    "error-callback": () => showState("challenge", "failed"),
    "refresh-expired": "manual",
    "expired-callback": startOver,
  });
}

/** @returns {Promise<Turnstile | undefined>} */
async function loadTurnstile() {
  const slow = setTimeout(() => showState("challenge", "unloaded"), SLOW_SCRIPT_MS);
  await new Promise((settle) => {
    const script = document.createElement("script");
    document.head.append(
      Object.assign(script, { src: SCRIPT_URL, onload: settle, onerror: settle }),
    );
  });
  clearTimeout(slow);
  return Reflect.get(window, "turnstile");
}

/**
 * @param {AnteroomClient} client
 * @param {string} turnstile
 */
async function join(client, turnstile) {
  const { ticket } = await client.join({ turnstile });
  // If the cookie did not stick, each reload would pass a new challenge and take a new place.
  if (ticket) await client.status();
  location.reload();
}

/**
 * @param {Partial<AnteroomError>} error
 * @param {() => void} startOver Gets a new token, as each is good for one try.
 */
function explain({ status, code, retryAfterMs }, startOver) {
  if (status === 404) return location.reload();
  if (status === 401) return showState("cookies");
  if (code === "challenge_failed") return showState("challenge", "failed");
  if (status === 403) return showState("refused", code);
  showState("challenge", code === "too_many_joins" ? code : "outage");
  setTimeout(startOver, (retryAfterMs ?? DEFAULT_RETRY_MS) * (1 + Math.random()));
}
