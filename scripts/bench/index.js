// Runs the benchmarks that ONLY names, or all of them, and prints their results as Markdown.

import { STOP_SIGNALS } from "../lib/foreground.js";
import { describeMachine, pinToLoadCore } from "./machine.js";
import { admissions } from "./parts/admissions.js";
import { boards } from "./parts/boards.js";
import { cold } from "./parts/cold.js";
import { cpu } from "./parts/cpu.js";
import { crowd } from "./parts/crowd.js";
import { held } from "./parts/held.js";
import { limits } from "./parts/limits.js";
import { pacing } from "./parts/pacing.js";
import { reminders } from "./parts/reminders.js";
import { steady } from "./parts/steady.js";
import { visitor } from "./parts/visitor.js";
import { progress } from "./report.js";
import { stopServers } from "./servers.js";
import { choose } from "./settings.js";

/**
 * A part starts the servers that it needs, and returns blocks of Markdown.
 * @type {Record<string, () => Promise<string[]>>}
 */
const PARTS = {
  cold,
  cpu,
  limits,
  pacing,
  admissions,
  visitor,
  crowd,
  steady,
  held,
  reminders,
  boards,
};

const chosen = choose("ONLY", PARTS);

// Exit handlers end the servers and load generators, and a signal alone would skip them.
for (const signal of STOP_SIGNALS) process.on(signal, () => process.exit(1));

pinToLoadCore();
console.log(describeMachine());
for (const [name, part] of chosen) {
  const started = performance.now();
  console.log(`\n## ${name}\n`);
  console.log((await part()).join("\n\n"));
  await stopServers();
  progress(`${name} took ${Math.round((performance.now() - started) / 1000)} s`);
}
