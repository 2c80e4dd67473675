/** Keeps the waiting page current, and reloads it into the site when the visitor's turn comes. */

import { AnteroomClient, AnteroomError } from "./client.js";
import { Forecast } from "./forecast.js";

/** @import { Standing } from "./client.js" */

/** Fast enough for the number to roll, slow enough to spare a phone's battery for an hour. */
const PAINT_MS = 100;
/** With reduced motion, the number steps instead. */
const CALM_PAINT_MS = 2_000;
/** A screen reader hears the position when it has halved, and no more often than this. */
const MIN_ANNOUNCEMENT_GAP_MS = 30_000;
/** The gate can take this long to hear of a change, and until then may serve this page again. */
const GATE_LAG_MS = 3_000;
const DEFAULT_REFRESH_SECONDS = 15;

const main = element("waiting");
const { event = "", returnTo, rejoined, refreshSeconds } = main.dataset;
/** @type {Record<string, string>} */
const strings = JSON.parse(main.dataset.strings ?? "{}");
/** @type {Standing | null} */
const firstStanding = JSON.parse(main.dataset.standing ?? "null");

const numbers = new Intl.NumberFormat(document.documentElement.lang);
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)").matches;
const wasReloaded = performance
  .getEntriesByType("navigation")
  .some((entry) => "type" in entry && entry.type === "reload");

/** @type {Forecast | undefined} */
let forecast;
let announced = { position: firstStanding?.position ?? Infinity, at: performance.now() };

wireLinks();
if (main.dataset.state === "unavailable") retryLater();
else if (firstStanding) await wait(firstStanding);

/** @param {Standing} first */
async function wait(first) {
  // Where cookies may be blocked, find out now and not a minute into a wait that leads nowhere.
  const doubtCookies = window.top !== window || !navigator.cookieEnabled;
  const from = doubtCookies ? { ...first, nextPollMs: 0 } : first;
  const painter = setInterval(paint, reducedMotion ? CALM_PAINT_MS : PAINT_MS);
  let answered = false;
  try {
    const last = await new AnteroomClient({ event }).follow({
      from,
      onStanding: (standing) => {
        answered = standing !== from;
        showStanding(standing);
      },
      onRetry: () => showState("reconnecting"),
    });
    rememberStart(0);
    if (last && stateOf(last) === "admitted") enter();
  } catch (error) {
    if (error instanceof AnteroomError && error.status === 401) showState("cookies");
    // The event is gone. A reload gets past the gate; if it has just failed to, do not spin.
    else if (wasReloaded && !answered) retryLater();
    else enter();
  } finally {
    clearInterval(painter);
  }
}

/** This page stands at the URL that the visitor asked for, so the way in is a reload. */
function enter() {
  setTimeout(() => location.reload(), wasReloaded ? GATE_LAG_MS - performance.now() : 0);
}

/** Jittered, so that a crowd that was turned away together does not come back together. */
function retryLater() {
  showState("unavailable");
  const seconds = Number(refreshSeconds) || DEFAULT_REFRESH_SECONDS;
  setTimeout(() => location.reload(), seconds * 1000 * (1 + Math.random()));
}

/** The links work without scripts, but only a script can keep the URL's fragment. */
function wireLinks() {
  const destination = returnTo ? returnTo + location.hash : location.href;
  element("new-tab").setAttribute("href", destination);
  if (returnTo) return element("retry").setAttribute("href", destination);
  for (const id of ["rejoin", "retry"]) {
    element(id).addEventListener("click", (click) => {
      click.preventDefault();
      location.reload();
    });
  }
}

/** @param {Standing} standing */
function stateOf({ status, off, paused }) {
  if (status === "ADMITTED" || off) return "admitted";
  if (status === "EXPIRED") return "expired";
  if (status === "CLOSED") return "closed";
  return paused ? "paused" : "queued";
}

/** @param {Standing} standing */
function showStanding(standing) {
  showState(stateOf(standing), standing.reason);
  setText("message", standing.message ?? "");
  if (standing.position === undefined) return;
  forecast ??= new Forecast(standing, performance.now(), recallStart());
  forecast.update(standing, performance.now());
  rememberStart(forecast.start);
  paint();
}

/**
 * @param {string} state
 * @param {string} [reason]
 */
function showState(state, reason) {
  if (main.dataset.state === state) return;
  main.dataset.state = state;
  const heading = say(`${state}.heading`);
  const detail = strings[`${state}.${reason}`] ?? say(`${state}.detail`);
  setText("heading", heading);
  setText("detail", detail);
  setText("announcer", say("announce.state", { heading, detail }));
  document.title = [heading, main.dataset.title].filter(Boolean).join(" · ");
}

function paint() {
  if (!forecast || document.hidden) return;
  const now = performance.now();
  const { position, progress, etaMs } = forecast.advance(now);
  const figures = { position: numbers.format(position), eta: describeEta(etaMs) };
  setText("position", figures.position);
  setText("eta", figures.eta);
  element("progress").style.setProperty("--progress", progress.toFixed(4));
  // Coarse, as some screen readers beep at each change.
  element("progress").setAttribute("aria-valuenow", String(Math.floor(progress * 10) * 10));

  if (position <= announced.position / 2 && now - announced.at >= MIN_ANNOUNCEMENT_GAP_MS) {
    announced = { position, at: now };
    setText("announcer", say("announce.position", figures));
  }
}

/** @param {number | null} etaMs */
function describeEta(etaMs) {
  if (etaMs === null) return say("eta.unknown");
  const seconds = Math.max(5, Math.ceil(etaMs / 5_000) * 5);
  if (seconds < 60) return say("eta.seconds", { seconds });
  const minutes = Math.ceil(etaMs / 60_000);
  if (minutes < 60) return say("eta.minutes", { minutes });
  return say("eta.hours", { hours: Math.floor(minutes / 60), minutes: minutes % 60 });
}

/** The first position outlives a reload, so that the progress bar does not empty. */
function recallStart() {
  try {
    return rejoined ? 0 : Number(sessionStorage.getItem(`anteroom start ${event}`)) || 0;
  } catch {
    return 0;
  }
}

/** @param {number} position */
function rememberStart(position) {
  try {
    sessionStorage.setItem(`anteroom start ${event}`, String(position));
  } catch {
    // Storage is blocked, so a reload will start the bar afresh.
  }
}

/**
 * @param {string} key
 * @param {Record<string, string | number>} [values]
 */
function say(key, values = {}) {
  return (strings[key] ?? key).replace(/\{(\w+)\}/g, (mark, name) => String(values[name] ?? mark));
}

/**
 * Leaves equal text alone, as a live region speaks at every write.
 * @param {string} id
 * @param {string} text
 */
function setText(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

/** @param {string} id */
function element(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The waiting page has no #${id}`);
  return found;
}
