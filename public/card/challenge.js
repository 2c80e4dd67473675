/** Takes a place by way of a Turnstile challenge, and says what went wrong if that fails. */

/** @import { AnteroomClient, Application } from "../client/client.js" */
/** @import { Standing } from "../client/standing.js" */
/** @import { AnteroomError } from "../shared/error.js" */
/** @import { View } from "./view.js" */

/**
 * The part of Turnstile's API that is used here.
 * @typedef {object} Turnstile
 * @property {(container: HTMLElement, options: object) => string} render
 * @property {(widget: string) => void} reset
 * @property {(widget: string) => void} remove
 */

/**
 * @typedef {object} ChallengeOptions
 * @property {AnteroomClient} client
 * @property {string} siteKey
 * @property {HTMLElement} container For the widget, outside any shadow root.
 * @property {Application} [application] What the visitor offers besides.
 * @property {AbortSignal} [signal] Takes the widget away.
 */

const SCRIPT_URL = "https://challenges.cloudflare.com/turnstile/v0/api.js?render=explicit";
/** After this long, say that the script has not loaded. A filter may leave its request hanging. */
const SLOW_SCRIPT_MS = 10_000;
/** Turnstile's wide widget cannot be narrower than this. */
const MIN_WIDE_PX = 300;
const DEFAULT_RETRY_MS = 5_000;

/**
 * Shows the widget, and joins with its token. Rejects if solving it again would not help.
 * @param {View} view
 * @param {ChallengeOptions} challenge
 * @returns {Promise<Standing | null>} The visitor's first standing, or null if they never joined.
 */
export async function passChallenge(view, { client, siteKey, container, application, signal }) {
  const turnstile = await loadTurnstile(() => view.showState("challenge", "unloaded"));
  if (signal?.aborted) return null;
  view.showState("challenge", turnstile ? "" : "unloaded");
  if (!turnstile) return null;

  return new Promise((resolve, reject) => {
    /** Gets a new token, as each is good for one try. */
    const startOver = () => signal?.aborted || turnstile.reset(widget);

    /** @param {Partial<AnteroomError>} error */
    const explain = (error) => {
      const { status = 0, code, retryAfterMs = DEFAULT_RETRY_MS } = error;
      if (code === "challenge_failed") return view.showState("challenge", "failed");
      if ([401, 403, 404].includes(status)) return reject(error);
      view.showState("challenge", code === "too_many_joins" ? code : "outage");
      setTimeout(startOver, retryAfterMs * (1 + Math.random()));
    };

    const widget = turnstile.render(container, {
      sitekey: siteKey,
      language: widgetLanguage(view.lang),
      size: container.clientWidth < MIN_WIDE_PX ? "compact" : "flexible",
      callback: (/** @type {string} */ token) =>
        join(client, { ...application, turnstile: token }).then(resolve, explain),
      "error-callback": () => view.showState("challenge", "failed"),
      "refresh-expired": "manual",
      "expired-callback": startOver,
    });
    signal?.addEventListener("abort", () => {
      resolve(null);
      turnstile.remove(widget);
    });
  });
}

/**
 * Turnstile takes only a two-letter language, and knows Traditional Chinese by its region.
 * @param {string} tag
 */
function widgetLanguage(tag) {
  const { language, script } = new Intl.Locale(tag).maximize();
  if (script === "Hant") return "zh-tw";
  return language.length === 2 ? language : "auto";
}

/**
 * @param {() => void} onSlow
 * @returns {Promise<Turnstile | undefined>}
 */
async function loadTurnstile(onSlow) {
  if (!("turnstile" in window)) {
    const slow = setTimeout(onSlow, SLOW_SCRIPT_MS);
    await new Promise((settle) => {
      const script = document.createElement("script");
      document.head.append(
        Object.assign(script, { src: SCRIPT_URL, onload: settle, onerror: settle }),
      );
    });
    clearTimeout(slow);
  }
  return Reflect.get(window, "turnstile");
}

/**
 * @param {AnteroomClient} client
 * @param {Application} application
 */
async function join(client, application) {
  const standing = await client.join(application);
  // Poll to check that the cookie was stored. Without it, each reload would take a new place.
  return standing.ticket ? client.status() : standing;
}
