/** Keeps the waiting page current, and leads into the site when the visitor's turn comes. */

import { TurnAlert } from "../card/turn-alert.js";
import { Card, stateOf } from "../card/card.js";
import { passChallenge } from "../card/challenge.js";
import { AnteroomClient, AnteroomError } from "../client/client.js";
import { Memory } from "../card/memory.js";
import { MoveOffer } from "../card/move-offer.js";
import { ReminderForm } from "../card/reminder-form.js";
import { isAboutCode } from "../shared/error.js";
import { View } from "../card/view.js";
import { applyBlockedStyles } from "./blocked-styles.js";
import { HeldForm } from "./held-form.js";
import { untilAnotherLaneAdmits } from "./lanes.js";
import { sendCodeInPlace, untilEventChanges, untilRefusalChanges } from "./no-place.js";
import { WaysOn, servedAt, wasReloaded } from "./ways-on.js";

/** @import { Standing } from "../client/standing.js" */

const DEFAULT_REFRESH_SECONDS = 15;
/** How often a page that offers a form checks that the turn is still there. */
const WATCH_SESSION_MS = 5_000;

applyBlockedStyles();

const root = document.getElementById("waiting");
if (!root) throw new Error("The waiting page has no #waiting");

const { event = "", title, rejoined, refreshSeconds, siteKey, state, reason, form } = root.dataset;
/** @type {Standing | null} */
const firstStanding = JSON.parse(root.dataset.standing ?? "null");
const wording = {
  lang: document.documentElement.lang || "en",
  strings: JSON.parse(root.dataset.strings ?? "{}"),
};

const client = new AnteroomClient({ event });
const memory = new Memory(event);
const view = new View(root, wording, ({ heading }) => {
  document.title = [heading, title].filter(Boolean).join(" · ");
});
const heldForm = HeldForm.on(view);
const waysOn = new WaysOn(view);
const moveOffer = new MoveOffer(view, client, () => waysOn.wanted);
const turnAlert = new TurnAlert(view, memory);

const reminderForm = new ReminderForm(view, client, memory);

if (rejoined) memory.forgetPlace();
if (form === "held" && !heldForm) location.replace(root.dataset.returnTo || "/");
else if (firstStanding) wait(firstStanding, servedAt);
else if (siteKey) challenge(siteKey);
else if (state === "admitted") enter();
else if (state === "code") askForCode();
else if (state === "refused") askAgainAfter(untilRefusalChanges(view, client));
else if (refreshSeconds) askAgainLater();

untilAnotherLaneAdmits(root).then(() => {
  client.stop();
  turnAlert.play().finally(() => waysOn.askAgain());
});

/**
 * @param {Standing} first
 * @param {number} [receivedAt]
 */
async function wait(first, receivedAt) {
  // Poll at once where cookies may be blocked, so that the visitor does not wait in vain.
  const doubtCookies = window.top !== window || !navigator.cookieEnabled;
  const from = doubtCookies ? { ...first, nextPollMs: 0 } : first;
  const card = new Card(view, memory, { admittedReason: heldForm?.reason ?? form });
  let answered = false;
  try {
    const following = client.follow({
      from,
      keepAsking: true,
      onStanding: (standing) => {
        answered = standing !== from;
        card.show(standing, answered ? undefined : receivedAt);
        reminderForm.show(standing);
        moveOffer.show(standing);
        // Another lane may still be open. The gate would not have served this one closed if so.
        if (view.find("lane") && standing.status === "CLOSED" && first.status !== "CLOSED")
          waysOn.askAgainSoon();
      },
      // "Reconnecting" speaks of a place, which someone who is too early, too late or swept may not have.
      onRetry: () =>
        ["scheduled", "closed", "expired"].includes(view.state ?? "") ||
        view.showState("reconnecting"),
    });
    takeOver();
    const last = await card.animate(following);
    if (last && stateOf(last) === "admitted") await turnAlert.play().finally(() => enter(last));
    else if (last?.finished) waysOn.askAgainSoon();
  } catch (error) {
    const status = error instanceof AnteroomError ? error.status : undefined;
    // A ticket that has worked before has been cleared away, and a new one can be had.
    if (status === 401 && !answered) view.showState("cookies");
    // The join was refused. Ask again to get the challenge, the login page or the reason.
    else if (status === 403) waysOn.askAgainSoon();
    // The event is gone, so ask again to pass the gate. If a reload has just failed to, wait first.
    else if (wasReloaded && !answered) retryLater();
    else waysOn.askAgainSoon();
  }
}

/**
 * Goes on with a visitor who is in. A form is never sent by itself, so its page offers the button
 * for as long as the turn lasts.
 * @param {Standing} [standing]
 */
async function enter(standing) {
  if (!heldForm) return waysOn.enter();
  view.showState("admitted", heldForm.reason);
  heldForm.offer(true);
  let wasIn = Boolean(standing);
  for (;;) {
    if (wasIn) await new Promise((wake) => setTimeout(wake, WATCH_SESSION_MS));
    const latest = await client.status().catch(() => null);
    // Someone who needs no place, as after `guardUntil`, has no turn that could pass.
    if (!wasIn && (!latest || stateOf(latest) !== "admitted")) return;
    wasIn = true;
    if (latest && stateOf(latest) !== "admitted" && !heldForm.isSending) {
      heldForm.offer(false);
      return wait(latest);
    }
  }
}

function askForCode() {
  const wasCodeRefused = reason !== "code_required";
  if (wasCodeRefused) view.announceAfresh(view.find("detail")?.textContent);
  if (heldForm) sendCodeInPlace(view, () => waysOn.askAgain());
  if (reason === "too_many_guesses") askAgainLater();
  else askAgainAfter(untilEventChanges(view));
}

/** @param {Promise<void>} change */
function askAgainAfter(change) {
  change.then(() => waysOn.askAgain());
  takeOver();
}

/** @param {string} siteKey */
async function challenge(siteKey) {
  const container = view.find("widget") ?? view.root.appendChild(document.createElement("div"));
  untilEventChanges(view).then(() => view.state === "challenge" && waysOn.askAgain());
  takeOver();
  try {
    if (await passChallenge(view, { client, siteKey, container })) waysOn.askAgain();
  } catch (error) {
    if (!(error instanceof AnteroomError)) throw error;
    if (error.status === 401) return view.showState("cookies");
    if (error.status !== 403 || isAboutCode(error)) return waysOn.askAgain();
    view.showState("refused", error.code);
    askAgainLater();
  }
}

function retryLater() {
  view.showState("unavailable");
  askAgainLater();
}

/** The delay is random, so that a crowd that was turned away does not return at once. */
function askAgainLater() {
  const seconds = Number(refreshSeconds) || DEFAULT_REFRESH_SECONDS;
  setTimeout(() => waysOn.askAgain(), seconds * 1000 * (1 + Math.random()));
  takeOver();
}

/** Tells fallback.js that this script is moving the page on. */
function takeOver() {
  dispatchEvent(new Event("anteroom-started"));
}
