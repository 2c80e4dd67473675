// Samples workerd's JavaScript and Wasm under a load, through the DevTools protocol.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "../lib/project.js";
import { alternate, warmUp } from "./compare.js";
import { inspect } from "./inspector.js";
import { figure, sum, table } from "./report.js";
import { freeAddress, startAnteroom } from "./servers.js";

const SAMPLE_MICROSECONDS = 250;
const FUNCTIONS_SHOWN = 40;

/**
 * @param {string} name
 * @param {(server: import("./servers.js").Anteroom) => Promise<import("./wrk.js").Load>} prepare
 */
export async function profile(name, prepare) {
  const address = await freeAddress();
  const load = await prepare(await startAnteroom({ flags: [`--inspector-addr=${address}`] }));
  await warmUp(load);

  const send = await inspect(address);
  await send("Profiler.enable");
  await send("Profiler.setSamplingInterval", { interval: SAMPLE_MICROSECONDS });
  await send("Profiler.start");
  const [{ failed }] = await alternate([load]);
  const { profile } = await send("Profiler.stop");

  const file = `.state/bench/${name}.cpuprofile`;
  mkdirSync(dirname(join(ROOT, file)), { recursive: true });
  writeFileSync(join(ROOT, file), JSON.stringify(profile));
  return [
    `### ${name}`,
    `${failed} requests failed. DevTools opens \`${file}\`.`,
    table(["Self time", "Function"], bySelfTime(profile).slice(0, FUNCTIONS_SHOWN)),
  ];
}

/** @param {import("node:inspector").Profiler.Profile} profile */
function bySelfTime({ nodes }) {
  const hits = (/** @type {typeof nodes} */ some) => sum(some.map((node) => node.hitCount ?? 0));
  const total = hits(nodes);
  return [...Map.groupBy(nodes, ({ callFrame }) => callFrame.functionName || "(anonymous)")]
    .map(([name, calls]) => ({ name, share: hits(calls) / total }))
    .sort((a, b) => b.share - a.share)
    .map(({ name, share }) => [`${figure(100 * share, 1)}%`, `\`${name}\``]);
}
