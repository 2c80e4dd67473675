/** Builds the element's card: the waiting page's parts, with the event's wording and branding. */

import english from "../locales/en.json" with { type: "json" };
import { View } from "../card/view.js";

/**
 * The event's `page` settings, for one language.
 * @typedef {object} PageSettings
 * @property {string} lang
 * @property {string} dir
 * @property {Record<string, string>} strings
 * @property {string | null} [title]
 * @property {string | null} [logoUrl]
 * @property {string | null} [color]
 * @property {string | null} [loginUrl] `{return}` stands for the page to come back to.
 */

/** After this long, join with the built-in English, so that slow wording costs no places. */
const SETTINGS_TIMEOUT_MS = 3_000;

const SIGNING_IN_HELPS = ["invite_required", "invalid_invite", "expired_invite"];

/** Fixed markup, safe for `innerHTML`. `data-say` names the string that an element shows. */
const MARKUP = `
  <div class="card" part="card">
    <img id="logo" alt="" hidden>
    <p id="title" part="title" dir="auto"></p>
    <h2 id="heading" part="heading"></h2>
    <p id="detail"></p>
    <div id="widget" class="when-challenge"><slot name="challenge"></slot></div>
    <form id="code-box" class="when-code">
      <label class="label" for="code" data-say="label.code"></label>
      <input id="code" name="code" dir="auto" required maxlength="100" autocomplete="off" autocapitalize="characters" spellcheck="false" aria-describedby="detail">
      <button class="button" part="button" data-say="action.code"></button>
    </form>
    <div id="opening" class="figure when-early when-waiting" hidden>
      <p class="label" data-say="label.countdown"></p>
      <p id="countdown" role="timer"></p>
      <dl class="times">
        <div id="preQueueAt-row"><dt class="label" data-say="label.preQueueAt"></dt><dd id="preQueueAt"></dd></div>
        <div id="drawAt-row"><dt class="label" data-say="label.drawAt"></dt><dd id="drawAt"></dd></div>
        <div id="opensAt-row"><dt class="label" data-say="label.opensAt"></dt><dd id="opensAt"></dd></div>
      </dl>
    </div>
    <div class="figure when-waiting">
      <p class="label" data-say="label.position"></p>
      <p id="position" part="position"></p>
      <div id="progress" role="progressbar"></div>
      <p class="time-left"><span class="label" data-say="label.eta"></span><span id="eta"></span></p>
    </div>
    <p id="stock" class="when-early when-waiting"></p>
    <p id="draw" class="note when-early when-waiting"></p>
    <p id="sign-in" class="when-early when-waiting" hidden><a part="link" data-say="action.login"></a></p>
    <div aria-live="polite"><p id="message" class="note" dir="auto"></p></div>
    <p id="alert-row" class="when-early when-waiting">
      <label><input id="alert" type="checkbox"><span data-say="action.alert"></span></label>
    </p>
    <details id="reminder" class="when-early when-waiting" hidden></details>
    <details id="move" class="when-early when-waiting" hidden></details>
    <a id="login" class="button when-refused" part="button" data-say="action.login"></a>
    <button class="button when-expired" part="button" data-say="action.rejoin"></button>
    <button class="button quiet when-cookies when-closed when-refused when-stuck" part="button" data-say="action.retry"></button>
    <p id="reference-row" class="hint" hidden><span data-say="label.reference"></span> <span id="reference" dir="ltr"></span></p>
  </div>
  <p id="announcer" role="status"></p>`;

/**
 * @param {string} eventUrl
 * @param {string[]} languages Best first.
 * @returns {Promise<PageSettings>}
 */
export async function fetchPageSettings(eventUrl, languages) {
  const url = `${eventUrl}/page?${new URLSearchParams({ lang: languages.join(",") })}`;
  const settings = await fetch(url, { signal: AbortSignal.timeout(SETTINGS_TIMEOUT_MS) })
    .then((response) => response.json())
    .catch(() => null);
  if (!settings?.strings) return { lang: "en", dir: "ltr", strings: english };
  return { ...settings, logoUrl: settings.logoUrl && new URL(settings.logoUrl, eventUrl).href };
}

/**
 * @param {PageSettings} settings
 * @param {ConstructorParameters<typeof View>[2]} onState
 */
export function buildView(settings, onState) {
  const { lang, dir } = settings;
  const root = Object.assign(document.createElement("div"), { id: "waiting", lang, dir });
  root.innerHTML = MARKUP;
  const view = new View(root, settings, (shown) => {
    view.reveal("login", SIGNING_IN_HELPS.includes(root.dataset.reason ?? ""));
    onState(shown);
  });
  linkToLogin(view, settings.loginUrl);
  for (const part of root.querySelectorAll("[data-say]")) {
    part.textContent = view.say(part.getAttribute("data-say") ?? "");
  }
  view.find("progress")?.setAttribute("aria-label", view.say("label.progress"));
  view.setText("title", settings.title ?? "");
  if (settings.logoUrl) {
    view.find("logo")?.setAttribute("src", settings.logoUrl);
    view.reveal("logo", true);
  }
  if (settings.color) root.style.setProperty("--brand", settings.color);
  return view;
}

/**
 * Leads the links for signing in to the shop's login and back to this page, or removes them if there is none.
 * @param {View} view
 * @param {string | null} [loginUrl]
 */
function linkToLogin(view, loginUrl) {
  if (!loginUrl) return ["sign-in", "login"].forEach((id) => view.find(id)?.remove());
  for (const link of view.root.querySelectorAll("a")) {
    const aim = () =>
      (link.href = loginUrl.replaceAll("{return}", encodeURIComponent(location.href)));
    aim();
    // A single-page app may have changed its URL since.
    link.addEventListener("click", aim);
  }
}
