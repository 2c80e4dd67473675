/** What the waiting page does while it has no place to follow: it has been refused one, or asks for a code or a challenge. */

/** @import { AnteroomClient } from "../client/client.js" */
/** @import { View } from "../card/view.js" */

const WATCH_MS = 8_000;

/**
 * Resolves once the page has to be loaded again: the event has closed, has been handed over or
 * turned off, is gone, or no longer asks for the code. A reload by the clock would empty the box.
 * @param {View} view
 */
export async function untilEventChanges(view) {
  const url = `/_anteroom/v1/events/${view.root.dataset.event}`;
  const handoverAt = 1000 * (Number(view.root.dataset.refreshSeconds) || Infinity);
  for (;;) {
    const untilHandover = handoverAt - performance.now();
    const pauseMs = untilHandover > 0 ? Math.min(untilHandover, WATCH_MS) : WATCH_MS;
    // The delay is random, so that a crowd does not reload at once.
    await sleep(pauseMs + Math.random() * (WATCH_MS / 4));
    const response = await fetch(url).catch(() => null);
    const summary = response?.ok && (await response.json().catch(() => null));
    if (response?.status === 404 || ["closed", "off"].includes(summary?.state)) return;
    if (view.state === "code" && summary?.state && !summary.codeRequired) return;
  }
}

/**
 * Resolves once a join is no longer refused as the page says. A reload by the clock would disturb its reader.
 * @param {View} view
 * @param {AnteroomClient} client
 */
export async function untilRefusalChanges(view, client) {
  const { refreshSeconds, reason } = view.root.dataset;
  for (;;) {
    await sleep(1000 * Number(refreshSeconds) * (1 + Math.random()));
    const error = await client.join().then(
      () => null,
      (error) => error,
    );
    // An outage says nothing about the refusal.
    if (!error || (error.status < 500 && error.code && error.code !== reason)) return;
  }
}

/**
 * Sends the code without leaving the page, which has a form to keep.
 * @param {View} view
 * @param {() => void} onSent
 */
export function sendCodeInPlace(view, onSent) {
  const box = view.find("code-box");
  if (!(box instanceof HTMLFormElement)) return;
  box.addEventListener("submit", async (submit) => {
    submit.preventDefault();
    view.setText("announcer", "");
    const body = new URLSearchParams({ code: String(new FormData(box).get("code")) });
    const sent = fetch(box.action, { method: "POST", body, redirect: "manual" });
    if ((await sent.catch(() => null))?.type === "opaqueredirect") return onSent();
    // The code is still in its box, and can be sent again.
    view.setText("detail", view.say("lane.failed"));
    view.setText("announcer", view.say("lane.failed"));
  });
}

/** @param {number} ms */
function sleep(ms) {
  return new Promise((wake) => setTimeout(wake, ms));
}
