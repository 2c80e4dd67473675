// The polls of one crowd under three policies, as a table and a chart.

import { writeFileSync } from "node:fs";
import { plot } from "../../../cli/load/plot.js";
import { API } from "../clients/client.js";
import { k6 } from "../k6.js";
import { figure, percent, progress, sum, table } from "../report.js";
import { startAnteroom } from "../servers.js";
import { settings } from "../settings.js";

const RATE_PER_MINUTE = 600;

/** The first is the one that the others are compared with. */
const POLICIES = [
  { policy: "fixed", name: "Every 5 s", target: "" },
  { policy: "tiered", name: "10 s beyond place 1,000, else 5 s", target: "" },
  { policy: "told", name: "As nextPollMs says", target: "75% below, none failed" },
];

export async function crowd() {
  const { visitors, arrival, crowdDuration: duration, atOnce } = settings;
  const server = await startAnteroom();

  const playing = [];
  for (const policy of POLICIES) {
    playing.push(play(server, policy));
    if (!atOnce) await playing.at(-1);
  }
  const results = await Promise.all(playing);

  const story = `${figure(visitors)} visitors arrive over ${arrival} s, ${RATE_PER_MINUTE} admitted a minute`;
  writeFileSync(settings.plot, plot(`Polls a second: ${story}`, results));

  const rows = results.map(({ name, peak, target, perSecond, counts }) => [
    name,
    peak,
    percent(1 - peak / results[0].peak),
    target,
    figure(sum(perSecond) / visitors, 1),
    ...counts,
  ]);
  const headings = ["Policy", "Peak polls/s", "Below fixed", "Target", "Polls per visitor"];
  return [
    `${story}, for ${duration} s. The policies ran ${atOnce ? "at once" : "in turn"}, an event each.`,
    table([...headings, "Failed", "Admitted", "Expired", "Sent late"], rows),
    ...results.flatMap(({ causes }) => causes),
    `Many sent late (by over 250 ms) mean that k6 fell behind. The chart is in \`${settings.plot}\`.`,
  ];
}

/**
 * @param {import("../servers.js").Anteroom} server
 * @param {(typeof POLICIES)[number]} policy
 */
async function play(server, { policy, name, target }) {
  const { visitors, arrival, crowdDuration: duration } = settings;
  progress(`${name}, for ${duration} s`);
  await server.createEvent(policy, { ratePerMinute: RATE_PER_MINUTE });

  const url = `${server.url}${API}/events/${policy}`;
  /** @type {import("../generators/crowd.js").Tally[]} */
  const tallies = await k6("crowd", { url, policy, visitors, arrival, duration });
  const perSecond = Array.from({ length: duration }, (_, second) =>
    sum(tallies.map((tally) => tally.perSecond[second])),
  );
  const counts = /** @type {const} */ (["failed", "admitted", "expired", "late"]).map((count) =>
    sum(tallies.map((tally) => tally[count])),
  );
  const failures = tallies.flatMap((tally) => Object.entries(tally.causes));
  const causes = [...Map.groupBy(failures, ([cause]) => cause)].map(
    ([cause, some]) => `${name}: ${sum(some.map(([, count]) => count))} failed with “${cause}”.`,
  );
  return { name, target, perSecond, peak: Math.max(...perSecond), counts, causes };
}
