// Deployments that each break one promise on purpose: the real Worker, behind a proxy that cheats.

import { startProxy } from "./proxy.js";

/** Changes the event's settings behind the command's back, before the first visitor gets through. */
function changeSettings(anteroom, changes) {
  let changed;
  return {
    async before({ url }) {
      const event = url.match(/v1\/events\/(load-\w+)\/join/)?.[1];
      if (event) await (changed ??= anteroom.patch(event, changes));
    },
  };
}

/** Changes what polls say to every third visitor who has to wait. Nobody gets a socket, which would tell the truth. */
function changePolls(change) {
  const chosen = new Set();
  const body = (text) => {
    const { ticket, ...standing } = JSON.parse(text || "{}");
    const { revision, serverTime, reference, nextPollMs } = standing;
    if (ticket && nextPollMs > 0 && reference.split("-")[1] % 3 === 0) chosen.add(reference);
    const changed = !ticket && chosen.has(reference) && change(standing);
    return changed ? JSON.stringify({ ...changed, revision, serverTime, reference }) : text;
  };
  return { blocksSockets: true, rewrite: { path: /\/(join|status)$/, body } };
}

const WAITING = { status: "QUEUED", position: 1, etaMs: 5000, nextPollMs: 1000 };

const CHEATS = {
  cap: (anteroom) => changeSettings(anteroom, { maxActive: null }),
  rate: (anteroom) => changeSettings(anteroom, { ratePerMinute: 60_000, burst: null }),
  order: () => changePolls(({ status }) => status === "ADMITTED" && WAITING),
  place: () => changePolls(() => ({ status: "EXPIRED", reason: "late" })),
};

/** For each promise, the options of a run that presses on it. */
export const CROWDS = {
  cap: "--visitors 64 --rate 6000 --cap 5 --seconds 12 --within 1",
  rate: "--visitors 200 --rate 60 --cap 500 --seconds 12 --within 1",
  order: "--visitors 64 --rate 300 --cap 100 --seconds 25 --within 1",
  place: "--visitors 64 --rate 300 --cap 100 --seconds 12 --within 1",
};

/** Resolves to the URL of a deployment that breaks `promise`. */
export const startStandIn = (t, anteroom, promise) =>
  startProxy(t, anteroom, CHEATS[promise](anteroom));
