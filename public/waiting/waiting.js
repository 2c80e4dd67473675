/** Keeps the waiting page current, and reloads it into the site when the visitor's turn comes. */

import { Bell } from "../card/turn-alert.js";
import { Card, stateOf } from "../card/card.js";
import { passChallenge } from "../card/challenge.js";
import { AnteroomClient, AnteroomError } from "../client/client.js";
import { Reminder } from "../card/reminder-form.js";
import { View } from "../card/view.js";

/** @import { Standing } from "../client/standing.js" */

/** The gate can take this long to hear of a change, and until then may serve this page again. */
const GATE_LAG_MS = 3_000;
const DEFAULT_REFRESH_SECONDS = 15;

const root = document.getElementById("waiting");
if (!root) throw new Error("The waiting page has no #waiting");

const { event = "", title, returnTo, rejoined, refreshSeconds, siteKey } = root.dataset;
/** @type {Standing | null} */
const firstStanding = JSON.parse(root.dataset.standing ?? "null");
const wording = {
  lang: document.documentElement.lang || "en",
  strings: JSON.parse(root.dataset.strings ?? "{}"),
};

const client = new AnteroomClient({ event });
const view = new View(root, wording, ({ heading }) => {
  document.title = [heading, title].filter(Boolean).join(" · ");
});
const [load] = /** @type {PerformanceNavigationTiming[]} */ (
  performance.getEntriesByType("navigation")
);
const wasReloaded = load?.type === "reload";

wireLinks();
if (firstStanding) await wait(firstStanding);
else if (siteKey) await challenge(siteKey);
else if (refreshSeconds) reloadLater();

/** @param {Standing} first */
async function wait(first) {
  // Where cookies may be blocked, find out now and not a minute into a wait that leads nowhere.
  const doubtCookies = window.top !== window || !navigator.cookieEnabled;
  const from = doubtCookies ? { ...first, nextPollMs: 0 } : first;
  const card = new Card(view, event);
  const bell = new Bell(view);
  const reminder = new Reminder(view, client);
  if (rejoined) card.forgetStart();
  let answered = false;
  try {
    const following = client.follow({
      from,
      onStanding: (standing) => {
        answered = standing !== from;
        card.show(standing, { receivedAt: (!answered && load?.responseStart) || undefined });
        reminder.show(standing);
      },
      // Someone who is too early has no place to be reassured about.
      onRetry: () => view.state === "scheduled" || view.showState("reconnecting"),
    });
    const last = await card.animate(following);
    if (last && stateOf(last) === "admitted") await bell.ring().finally(enter);
  } catch (error) {
    const status = error instanceof AnteroomError ? error.status : undefined;
    if (status === 401) view.showState("cookies");
    // Joins have started, and need more. A reload leads to the challenge, the login or the reason.
    else if (status === 403) enter();
    // The event is gone. A reload gets past the gate; if it has just failed to, do not spin.
    else if (wasReloaded && !answered) retryLater();
    else enter();
  }
}

/** @param {string} siteKey */
async function challenge(siteKey) {
  const container = view.find("widget") ?? view.root.appendChild(document.createElement("div"));
  try {
    if (await passChallenge(view, { client, siteKey, container })) location.reload();
  } catch (error) {
    if (!(error instanceof AnteroomError)) throw error;
    if (error.status === 401) view.showState("cookies");
    else if (error.status === 403) view.showState("refused", error.code);
    else location.reload();
  }
}

/** At this page's URL the server answers an admitted visitor with the site, or a redirect to it. */
function enter() {
  setTimeout(() => location.reload(), wasReloaded ? GATE_LAG_MS - performance.now() : 0);
}

function retryLater() {
  view.showState("unavailable");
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
  view.find("new-tab")?.setAttribute("href", destination);
  if (returnTo) return view.find("retry")?.setAttribute("href", destination);
  for (const id of ["rejoin", "retry"]) {
    view.find(id)?.addEventListener("click", (click) => {
      click.preventDefault();
      location.reload();
    });
  }
}
