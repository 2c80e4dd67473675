// Runs the benchmarks that ONLY names, or all of them, and prints their results as Markdown.

import { STOP_SIGNALS } from "../lib/foreground.js";
import { describeMachine, pinToLoadCore } from "./machine.js";
import { admissions } from "./parts/admissions.js";
import { boards } from "./parts/boards.js";
import { cold } from "./parts/cold.js";
import { crowd } from "./parts/crowd.js";
import { gate } from "./parts/gate.js";
import { held } from "./parts/held.js";
import { joins } from "./parts/joins.js";
import { memory } from "./parts/memory.js";
import { pacing } from "./parts/pacing.js";
import { pages } from "./parts/pages.js";
import { polls } from "./parts/polls.js";
import { quiet } from "./parts/quiet.js";
import { reminders } from "./parts/reminders.js";
import { steady } from "./parts/steady.js";
import { visitor } from "./parts/visitor.js";
import { PROFILES } from "./profile.js";
import { progress } from "./report.js";
import { stopServers } from "./servers.js";
import { refuse, settings } from "./settings.js";

/**
 * A part starts the servers that it needs, and returns blocks of Markdown.
 * @type {Record<string, () => Promise<string[]>>}
 */
const PARTS = {
  cold,
  polls,
  joins,
  pages,
  gate,
  quiet,
  pacing,
  admissions,
  visitor,
  memory,
  crowd,
  steady,
  held,
  reminders,
  boards,
};

const parts = settings.profile ? PROFILES : PARTS;
const chosen = settings.only ?? Object.keys(parts);
if (!chosen.every((name) => Object.hasOwn(parts, name))) {
  refuse(`ONLY takes any of ${Object.keys(parts).join(",")}`);
}

// Exit handlers end the servers and load generators, and a signal alone would skip them.
for (const signal of STOP_SIGNALS) process.on(signal, () => process.exit(1));

pinToLoadCore();
console.log(describeMachine());
for (const name of chosen) {
  const started = performance.now();
  console.log(`\n## ${name}\n`);
  console.log((await parts[name]()).join("\n\n"));
  await stopServers();
  progress(`${name} took ${Math.round((performance.now() - started) / 1000)} s`);
}
