/** Keeps the waiting page current, and reloads it into the site when the visitor's turn comes. */

import { AnteroomClient, AnteroomError } from "./client.js";
import { paintCountdown, showDrop } from "./drop.js";
import { Forecast } from "./forecast.js";
import { element, main, numbers, say, setText, showState } from "./view.js";

/** @import { Standing } from "./client.js" */

/** Fast enough for the number to roll, slow enough to spare a phone's battery for an hour. */
const PAINT_MS = 100;
/** With reduced motion, the number steps instead, as often as a countdown must. */
const CALM_PAINT_MS = 1_000;
/** A screen reader hears the position when it has halved, and no more often than this. */
const MIN_ANNOUNCEMENT_GAP_MS = 30_000;
/** The gate can take this long to hear of a change, and until then may serve this page again. */
const GATE_LAG_MS = 3_000;
const DEFAULT_REFRESH_SECONDS = 15;

const { event = "", returnTo, rejoined, refreshSeconds, siteKey } = main.dataset;
/** @type {Standing | null} */
const firstStanding = JSON.parse(main.dataset.standing ?? "null");

const client = new AnteroomClient({ event });
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)").matches;
const [load] = /** @type {PerformanceNavigationTiming[]} */ (
  performance.getEntriesByType("navigation")
);
const wasReloaded = load?.type === "reload";

/** @type {Forecast | undefined} */
let forecast;
let announced = { position: firstStanding?.position ?? Infinity, at: performance.now() };

wireLinks();
if (firstStanding) await wait(firstStanding);
else if (siteKey) await (await import("./challenge.js")).challenge(client, siteKey);
else if (refreshSeconds) reloadLater();

/** @param {Standing} first */
async function wait(first) {
  // Where cookies may be blocked, find out now and not a minute into a wait that leads nowhere.
  const doubtCookies = window.top !== window || !navigator.cookieEnabled;
  const from = doubtCookies ? { ...first, nextPollMs: 0 } : first;
  const painter = setInterval(paint, reducedMotion ? CALM_PAINT_MS : PAINT_MS);
  let answered = false;
  try {
    const last = await client.follow({
      from,
      onStanding: (standing) => {
        answered = standing !== from;
        showStanding(standing, (!answered && load?.responseStart) || performance.now());
      },
      // Someone who is too early has no place to be reassured about.
      onRetry: () => main.dataset.state === "scheduled" || showState("reconnecting"),
    });
    rememberStart(0);
    if (last && stateOf(last) === "admitted") enter();
  } catch (error) {
    const status = error instanceof AnteroomError ? error.status : undefined;
    if (status === 401) showState("cookies");
    // Joins have started, and need more. A reload leads to the challenge, the login or the reason.
    else if (status === 403) enter();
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

function retryLater() {
  showState("unavailable");
  reloadLater();
}

/** Jittered, so that a crowd that was turned away together does not come back together. */
function reloadLater() {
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
  if (status === "SCHEDULED") return "scheduled";
  if (status === "PREQUEUE") return "prequeue";
  return paused ? "paused" : "queued";
}

/**
 * @param {Standing} standing
 * @param {number} receivedAt
 */
function showStanding(standing, receivedAt) {
  showState(stateOf(standing), standing.reason ?? (standing.stock === 0 ? "soldOut" : ""));
  setText("message", standing.message ?? "");
  showDrop(standing, receivedAt);
  if (standing.position !== undefined) {
    forecast ??= new Forecast(standing, performance.now(), recallStart());
    forecast.update(standing, performance.now());
    rememberStart(forecast.start);
  }
  paint();
}

function paint() {
  if (document.hidden) return;
  const now = performance.now();
  paintCountdown(now);
  if (!forecast) return;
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
