// Tells people of a run's results: as text, and as one page with plots that needs no other file.

import { counted, duration, figure } from "../words.js";
import { allowedIn } from "./plan.js";
import { plot } from "./plot.js";
import { latencyOf } from "./results.js";

/** @import { Results, Run } from "./results.js" */

/** @type {Record<string, [name: string, meaning: string]>} */
const PROMISES = {
  cap: ["Cap", "No more people are inside than the cap."],
  rate: ["Rate", "People get in no faster than the rate."],
  order: ["Order", "Nobody who waits is passed over."],
  place: ["Place", "Nobody loses their place."],
};

/** @type {Record<string, string>} */
const KINDS = {
  join: "Joining",
  status: "Polling",
  socket: "Opening a socket",
  leave: "Leaving",
};

const OBJECT_WORK = {
  relayCalls: "calls to relays",
  roomCalls: "calls to the Room",
  rowsWritten: "written rows",
};

/** The share of the crowd that has to get a place. After a failure, some give up or run out of time. */
const LEAST_TO_JOIN = 0.8;

const SCOPE =
  "All figures are measured. The crowd came from one machine, while a real one comes from many places. It loaded no pages, and sent nothing to the shop.";

const STYLE = `body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; max-width: 48rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; width: 100% } th, td { text-align: left; vertical-align: top; padding: .4rem .6rem; border-bottom: 1px solid #ddd }
.figures :is(th, td):not(:first-child) { text-align: right } svg { width: 100%; break-inside: avoid } small { color: #555 }
.verdict { padding: .8rem 1rem; border-left: .4rem solid #b26a00; background: #f6f6f6; font-weight: bold } .kept { border-color: #007a59 } .broken { border-color: #b3261e }`;

/** @param {Results} results */
export function textOf(results) {
  const promises = promiseRows(results).map(
    ({ name, outcome, evidence }) => `${outcome.padEnd(10)}  ${name.padEnd(5)}  ${evidence}`,
  );
  const latencies = latencyRows(results).map(
    ([name, ...figures]) => name.padEnd(18) + figures.map((cell) => cell.padStart(9)).join(""),
  );
  const parts = [promises, storyOf(results), latencies, warningsOf(results), [verdictOf(results)]];
  const blocks = parts.filter((lines) => lines.length > 0).map((lines) => lines.join("\n"));
  // What a server has said must not steer the terminal.
  return blocks.join("\n\n").replace(/[^\P{Cc}\n]/gu, " ");
}

/**
 * @param {Results} results
 * @param {Run} run
 */
export function pageOf(results, run) {
  const { site, version, startedAt, visitors, within, rate, cap } = results;
  const warnings = warningsOf(results);
  const tone = !hasPassed(results) ? "broken" : warnings.length === 0 ? "kept" : "";
  const promises = promiseRows(results).map(
    ({ name, meaning, outcome, evidence }) =>
      `<tr><th scope="row">${name}</th><td><b>${outcome}</b></td><td>${escape(evidence)}<br><small>${meaning}</small></td></tr>`,
  );
  const [headings, ...latencies] = latencyRows(results);
  /** @type {(tag: string, cells: string[]) => string} */
  const row = (tag, cells) =>
    `<tr>${cells.map((cell) => `<${tag}>${cell}</${tag}>`).join("")}</tr>`;
  /** @param {string[]} lines */
  const paragraphs = (lines) => lines.map((line) => `<p>${escape(line)}</p>`).join("\n");
  const when = `${startedAt.slice(0, 16).replace("T", " at ")} UTC`;
  return `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Load test of ${escape(site)}</title><style>${STYLE}</style>
<main><h1>Load test of the waiting room</h1>
${paragraphs([`On ${when}, ${counted(visitors, "visitor")} came to ${site} within ${within} s. The queue was set to let in ${figure(rate)} a minute, and ${figure(cap)} at a time.${version ? ` It ran Anteroom ${version}.` : ""}`])}
<p class="verdict ${tone}">${verdictOf(results)}</p>
${paragraphs(warnings)}
<h2>Promises</h2><table>${promises.join("\n")}</table>
<h2>The crowd</h2>${paragraphs(storyOf(results))}
<p>Those who got in stayed long at first, to fill the cap, and later only briefly, to test the rate.</p>
${crowdPlots(run).join("")}
<h2>Speed</h2><table class="figures">${row("th", headings)}${latencies.map((cells) => row("td", cells)).join("\n")}</table>
<p><small>p90 is the time within which 90% of the answers came, and likewise for the others. Failures are left out.</small></p>
${speedPlots(run).join("")}
<p><small>${SCOPE}</small></p></main></html>
`;
}

/** @param {Results} results */
export const hasPassed = (results) => !whyFailed(results);

/**
 * Promises that are kept by turning the crowd away are no pass.
 * @param {Results} results
 */
function whyFailed(results) {
  const { admitted, joined, visitors, senderLimit } = results;
  const broken = promiseRows(results).filter(({ outcome }) => outcome === "BROKEN");
  const names = listed(broken.map(({ name }) => name));
  if (names) return `It broke the promise of ${names}.`;
  if (admitted === 0) return "Nobody got in.";
  if (joined < LEAST_TO_JOIN * visitors && !senderLimit)
    return `Only ${figure(joined)} of ${counted(visitors, "visitor")} got a place.`;
  return undefined;
}

/** @param {Results} results */
function verdictOf(results) {
  const why = whyFailed(results);
  if (why) return `Failed. ${why}`;
  const { failed, requests } = results;
  const failures =
    failed > 0 ? `, but ${figure(failed)} of ${figure(requests)} requests failed` : "";
  return `No promise was broken${failures || ", and no request failed"}.`;
}

/** @param {Results} results */
function promiseRows({ promises, tested, evidence }) {
  return Object.entries(PROMISES).map(([key, [name, meaning]]) => {
    const outcome = !promises[key] ? "BROKEN" : tested[key] ? "Kept" : "Not tested";
    return { name, meaning, outcome, evidence: evidence[key] };
  });
}

/** @param {Results} results */
function storyOf({ tookMs, joined, admitted, gaveUp, requests, objects }) {
  const work = Object.entries(OBJECT_WORK).flatMap(([key, name]) =>
    objects[key] === null ? [] : `${figure(objects[key])} ${name}`,
  );
  return [
    `In ${duration(tookMs)}, ${figure(joined)} joined, ${figure(admitted)} got in, and ${figure(gaveUp)} gave up on purpose.`,
    work.length > 0
      ? `Their ${counted(requests, "request")} caused ${listed(work)}.`
      : `They made ${counted(requests, "request")}. The deployment did not say what work those caused.`,
  ];
}

/** @param {string[]} items */
const listed = (items) => new Intl.ListFormat("en-GB").format(items);

/** @param {Results} results */
function latencyRows({ latencyMs }) {
  const rows = Object.entries(KINDS).filter(([kind]) => latencyMs[kind]);
  return [
    ["Milliseconds", "Answers", "p50", "p90", "p99", "Longest"],
    ...rows.map(([kind, name]) => [name, ...Object.values(latencyMs[kind]).map(figure)]),
  ];
}

/** @param {Results} results */
function warningsOf({ senderLimit, failures, late, joined, visitors, tested }) {
  const warnings = [
    senderLimit &&
      `The sending machine was the limit, so the times and failures may be its own. ${senderLimit} Send fewer visitors, raise --within, or use --k6.`,
    ...Object.entries(failures).map(
      ([cause, count]) => `${counted(count, "request")} failed with ${cause}.`,
    ),
    joined < visitors && `${counted(visitors - joined, "visitor")} never got a place.`,
    late > joined / 20 &&
      `Slow or failed requests made ${counted(late, "visitor")} ask too late to be sure of their turn. The order is not judged for them.`,
    !tested.cap && "The cap was never nearly full. To test it, lower --cap or raise --seconds.",
    !tested.rate && "The rate was never nearly used. To test it, lower --rate or raise --cap.",
  ];
  return warnings.filter((warning) => typeof warning === "string");
}

/** @param {Run} run */
function crowdPlots({ plan, visits, ms }) {
  const seconds = secondsOf(ms);
  /**
   * Counts the visits that are between two of their times, at each second.
   * @param {(visit: Run["visits"][number]) => (number | undefined)[]} timesOf
   */
  const level = (timesOf) => {
    const changes = seconds.map(() => 0);
    for (const [from, until = Infinity] of visits.map(timesOf)) {
      if (from === undefined) continue;
      changes[Math.ceil(from / 1000)] += 1;
      if (until < ms) changes[Math.ceil(until / 1000)] -= 1;
    }
    let total = 0;
    return changes.map((change) => (total += change)).slice(0, Math.ceil(ms / 1000) - 1);
  };
  const waiting = level(({ joined, waitEndedAt }) => [joined?.before, waitEndedAt]);
  const inside = level(({ admitted, insideUntil }) => [admitted?.before, insideUntil]);
  const admitted = level(({ admitted }) => [admitted?.before]);
  const allowed = admitted.map((_, second) => allowedIn(plan, second * 1000));
  return [
    plot("Visitors in the queue", [{ name: "Waiting", perSecond: waiting }]),
    plot("Visitors inside", [
      { name: "Inside", perSecond: inside },
      { name: "The cap", perSecond: inside.map(() => plan.cap), isLimit: true },
    ]),
    plot("Visitors let in so far", [
      { name: "Let in", perSecond: admitted },
      { name: "The most that the rate allows", perSecond: allowed, isLimit: true },
    ]),
  ];
}

/** @param {Run} run */
function speedPlots({ sender, ms }) {
  const bySecond = Map.groupBy(sender.exchanges, ({ sentAt }) => Math.floor(sentAt / 1000));
  const sent = secondsOf(ms)
    .slice(0, Math.max(...bySecond.keys()) + 1)
    .map((second) => bySecond.get(second) ?? []);
  const latencies = sent.map((some) => latencyOf(some.filter(({ failure }) => !failure)));
  return [
    plot("Time to answer, in milliseconds", [
      { name: "p99", perSecond: latencies.map(({ p99 }) => p99) },
      { name: "p50", perSecond: latencies.map(({ p50 }) => p50) },
    ]),
    plot("Requests a second", [
      {
        name: "Failed",
        perSecond: sent.map(({ length }, second) => length - latencies[second].count),
      },
      { name: "Answered", perSecond: latencies.map(({ count }) => count) },
    ]),
  ];
}

/** @param {number} ms */
const secondsOf = (ms) => [...Array(Math.ceil(ms / 1000) + 1).keys()];

/** @param {string} text */
const escape = (text) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
