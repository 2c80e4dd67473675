// Plays real scrapes to Prometheus's own query engine, which promtool has.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../../scripts/lib/project.js";
import { temporaryFolder } from "../../support/programs/make.js";
import { run } from "../../support/programs/programs.js";

export const EXAMPLES = join(ROOT, "examples/monitoring");
export const INSTANCE = "shop.example.com:443";

/** The labels that Prometheus adds, under the guide's `scrape_configs`. */
const TARGET = `job="anteroom",instance="${INSTANCE}"`;

/** Values by series, as Prometheus would store them. */
export async function scrape(anteroom) {
  const { status, text } = await anteroom.admin("GET", "/metrics");
  const samples = text.matchAll(/^(anteroom_\w+)\{(\S+)\} (\S+)$/gm);
  return new Map([
    [`up{${TARGET}}`, Number(status === 200)],
    ...samples.map(([, name, labels, value]) => [`${name}{${TARGET},${labels}}`, Number(value)]),
  ]);
}

/**
 * Half an hour of scrapes, 15 seconds apart: ten minutes like `before`, and then like `after`. Whatever counters gained
 * between the two, they gain again with each scrape, unless that happens `once`.
 */
export function halfAnHour(before, after, { once = false } = {}) {
  return [...new Set([...before.keys(), ...after.keys()])].map((series) => {
    const [from, to] = [before.get(series), after.get(series)];
    const isCounter = /_(total|bucket|sum|count)\{/.test(series);
    const gain = isCounter && !once ? to - (from ?? 0) : 0;
    const first = from === undefined ? "_x40" : `${from}x39`;
    return { series, values: `${first} ${to === undefined ? "stale" : `${to}+${gain}x80`}` };
  });
}

/**
 * Claims what each query gives at the end of the half hour, with the example's rules running.
 * `expected` has pairs of a query and the labels of its series, all of which have the value 1.
 */
export async function assertQueries(t, input_series, expected) {
  const promql_expr_test = expected.map(([expr, series]) => ({
    expr,
    eval_time: "30m",
    exp_samples: series.map((labels) => ({ labels, value: 1 })),
  }));
  const file = join(await temporaryFolder(t), "test.json");
  const tests = [{ interval: "15s", input_series, promql_expr_test }];
  writeFileSync(file, JSON.stringify({ rule_files: [join(EXAMPLES, "alerts.yml")], tests }));
  await run(["promtool", "test", "rules", file]);
}
