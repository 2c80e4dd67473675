/** Keeps the waiting page current, and reloads it into the site when the visitor's turn comes. */

import { TurnAlert } from "../card/turn-alert.js";
import { Card, stateOf } from "../card/card.js";
import { passChallenge } from "../card/challenge.js";
import { AnteroomClient, AnteroomError } from "../client/client.js";
import { ReminderForm } from "../card/reminder-form.js";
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
  // Poll at once where cookies may be blocked, so that the visitor does not wait in vain.
  const doubtCookies = window.top !== window || !navigator.cookieEnabled;
  const from = doubtCookies ? { ...first, nextPollMs: 0 } : first;
  const card = new Card(view, event);
  const turnAlert = new TurnAlert(view);
  const reminderForm = new ReminderForm(view, client);
  if (rejoined) card.forgetStart();
  let answered = false;
  try {
    const following = client.follow({
      from,
      onStanding: (standing) => {
        answered = standing !== from;
        card.show(standing, { receivedAt: (!answered && load?.responseStart) || undefined });
        reminderForm.show(standing);
      },
      // Skip "reconnecting" for someone who is too early, because it speaks of a place they lack.
      onRetry: () => view.state === "scheduled" || view.showState("reconnecting"),
    });
    const last = await card.animate(following);
    if (last && stateOf(last) === "admitted") await turnAlert.play().finally(enter);
  } catch (error) {
    const status = error instanceof AnteroomError ? error.status : undefined;
    if (status === 401) view.showState("cookies");
    // The join was refused. Reload to get the challenge, the login page or the reason.
    else if (status === 403) enter();
    // The event is gone, so reload to pass the gate. If a reload has just failed to, wait first.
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

/** Reloads the page. At this URL, an admitted visitor gets the site or a redirect to it. */
function enter() {
  setTimeout(() => location.reload(), wasReloaded ? GATE_LAG_MS - performance.now() : 0);
}

function retryLater() {
  view.showState("unavailable");
  reloadLater();
}

/** Reloads after a random delay, so that a crowd that was turned away does not return at once. */
function reloadLater() {
  const seconds = Number(refreshSeconds) || DEFAULT_REFRESH_SECONDS;
  setTimeout(() => location.reload(), seconds * 1000 * (1 + Math.random()));
}

/** Makes the links keep the URL's fragment. Without scripts they work, but lose it. */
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
