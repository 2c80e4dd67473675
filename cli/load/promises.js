// Judges four of the promises by what visitors saw. This runs in Node and in k6.
//
// A promise counts as broken only if no delay on the network can explain what was seen. A part of a crowd can be
// judged too, though less shows in it.

import { counted, duration, figure } from "../words.js";
import { TURN_MS, allowedIn } from "./plan.js";

/** @import { Plan } from "./plan.js" */
/** @import { Bounds, Visit } from "./visitor.js" */

/**
 * @typedef {object} Verdict
 * @property {boolean} isKept
 * @property {boolean} wasTested Whether the crowd pressed on it, so that a fault would have shown.
 * @property {string} evidence
 */

/** A limit has been tested if the crowd was seen to use this much of it. */
const PRESSED = 0.6;

/** The rate is checked over stretches that begin with a session. With more sessions than this, some are skipped. */
const MOST_BEGINNINGS = 500;

/** An old snapshot, or a wait for the rate, keeps someone who has a slot outside for less than this. */
const LONGEST_EXCUSE_MS = 10_000;

/**
 * @param {Plan} plan
 * @param {Visit[]} visits
 * @returns {Record<"cap" | "rate" | "order" | "place", Verdict>}
 */
export function judge(plan, visits) {
  const joined = visits.filter((visit) => visit.joined);
  return {
    cap: judgeCap(plan, joined),
    rate: judgeRate(plan, joined),
    order: judgeOrder(joined, visits.length === plan.visitors),
    place: judgePlace(joined),
  };
}

/**
 * A visitor is surely inside from when their token came until they asked to leave.
 * @param {Plan} plan
 * @param {Visit[]} visits
 */
function judgeCap({ cap }, visits) {
  const changes = visits.flatMap(({ admitted, insideUntil = 0 }) =>
    admitted && admitted.before < insideUntil
      ? [
          { time: admitted.before, by: 1 },
          { time: insideUntil, by: -1 },
        ]
      : [],
  );
  let inside = 0;
  let most = 0;
  for (const { by } of changes.sort((a, b) => a.time - b.time || a.by - b.by)) {
    inside += by;
    most = Math.max(most, inside);
  }
  const evidence = `The most inside at once was ${figure(most)}, and the cap is ${figure(cap)}.`;
  return { isKept: most <= cap, wasTested: most >= PRESSED * cap, evidence };
}

/**
 * Finds the stretch in which the sessions that surely started come closest to what the rate allows.
 * @param {Plan} plan
 * @param {Visit[]} visits
 */
function judgeRate(plan, visits) {
  const starts = visits.flatMap(({ admitted }) => admitted ?? []);
  starts.sort((a, b) => a.before - b.before);
  const stride = Math.ceil(starts.length / MOST_BEGINNINGS);
  let worst = { count: 0, ms: 0, allowed: allowedIn(plan, 0) };
  for (const { after: from } of starts.filter((_, nth) => nth % stride === 0)) {
    let count = 0;
    for (const { after, before } of starts) {
      if (after < from) continue;
      count += 1;
      const ms = before - from;
      const allowed = allowedIn(plan, ms);
      if (count / allowed > worst.count / worst.allowed) worst = { count, ms, allowed };
    }
  }
  const { count, ms, allowed } = worst;
  const evidence = `In the busiest ${duration(ms)}, ${figure(count)} got in, and the rate allows ${figure(allowed)}.`;
  return { isKept: count <= allowed, wasTested: count >= PRESSED * allowed, evidence };
}

/**
 * Who is behind whom is told by places, and also by the times of the joins, in case the places themselves are wrong.
 * @param {Visit[]} visits
 * @param {boolean} isWholeCrowd
 */
function judgeOrder(visits, isWholeCrowd) {
  const overtaken = new Set([
    ...findOvertaken(visits, isWholeCrowd, ({ place }) => ({ after: place, before: place })),
    ...findOvertaken(visits, isWholeCrowd, ({ joined }) => /** @type {Bounds} */ (joined)),
  ]);
  const punctual = visits.filter(({ cameLateAt }) => cameLateAt === undefined);
  const admitted = punctual.filter((visit) => visit.admitted).length;
  const [first] = [...overtaken].sort((a, b) => a.place - b.place);
  const evidence = first
    ? `${counted(overtaken.size, "visitor")} who asked on time had to wait on after someone behind them got in. The first had place ${figure(first.place)}.`
    : `${counted(punctual.length, "visitor")} always asked on time, and ${figure(admitted)} of them got in. None was passed over.`;
  return { isKept: !first, wasTested: admitted > 1, evidence };
}

/**
 * Finds the punctual visitors who were still told to wait after someone behind them had got in. Slots are given in order
 * but collected at the next poll, so who got in first shows nothing by itself.
 * @param {Visit[]} visits
 * @param {boolean} isWholeCrowd Otherwise someone unseen may have come back late, and only a long wait counts.
 * @param {(visit: Visit) => Bounds} rankOf Someone is surely behind if their `after` is above another's `before`.
 */
function findOvertaken(visits, isWholeCrowd, rankOf) {
  const ranked = visits.map((visit) => ({ visit, ...rankOf(visit) }));
  const line = ranked.filter(({ after }) => after >= 0).sort((a, b) => a.after - b.after);
  /** When anyone up to each point in the line last came late. */
  let latest = -Infinity;
  const lateAt = line.map(({ visit }) => (latest = Math.max(latest, visit.cameLateAt ?? latest)));

  const overtaken = [];
  /** The first admission behind the visitor in hand, and how many are not behind them. */
  let behind = { after: Infinity, before: Infinity, revision: Infinity };
  let notBehind = line.length;
  for (const { visit, before } of [...line].sort((a, b) => b.before - a.before)) {
    while (line[notBehind - 1].after > before) {
      const { admitted } = line[--notBehind].visit;
      if (admitted && admitted.before < behind.before) behind = admitted;
    }
    const { waitedAt = -Infinity, noSlotAtRevision = -Infinity } = visit;
    const hasWaitedOn =
      (isWholeCrowd && noSlotAtRevision > behind.revision) ||
      waitedAt > behind.before + LONGEST_EXCUSE_MS;
    // Someone ahead who comes back late goes first, and may take the slot that was kept for this visitor.
    const isExcused = lateAt[notBehind - 1] > behind.after - TURN_MS;
    if (hasWaitedOn && !isExcused) overtaken.push(visit);
  }
  return overtaken;
}

/** @param {Visit[]} visits */
function judgePlace(visits) {
  const taken = new Set();
  const losses = visits.flatMap(({ place, loss }) => {
    const isShared = place > 0 && taken.has(place);
    taken.add(place);
    return loss ?? (isShared ? "was given someone else's place" : []);
  });
  const evidence =
    losses.length > 0
      ? `${counted(losses.length, "visitor")} lost their place. The first ${losses[0]}.`
      : `Each of ${counted(visits.length, "visitor")} kept their place, through reloads too.`;
  return { isKept: losses.length === 0, wasTested: visits.length > 0, evidence };
}
