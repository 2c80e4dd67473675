// `anteroom rehearse`: reads the files, has the simulator play their sale, and prints its report.

import { writeFileSync } from "node:fs";
import { Option } from "commander";
import { checkWritable } from "../options.js";
import { ProgressBar } from "../progress-bar.js";
import { readEventFiles } from "../settings/files.js";
import { Mistakes } from "../settings/mistakes.js";
import SIMULATOR_OPTIONS from "./options.json" with { type: "json" };
import { rehearse } from "./simulator.js";

/** A rehearsal needs no secrets. This marks where one is missing, and the simulator makes one up. */
const UNSET = "(a variable that is not set)";

/** @param {import("commander").Command} program */
export function addRehearse(program) {
  const command = program
    .command("rehearse")
    .description("play a simulated crowd against an event, and show its waits, load and cost")
    .argument("<file>", "the event's settings; with --pool, the folder of the pool's events")
    .option("--pool <file>", "a pool's settings, to play all of its events side by side");
  // No option reads a variable. Names such as SEED are too common for a shell's to be meant for this.
  for (const [name, option] of Object.entries(SIMULATOR_OPTIONS)) {
    const flag = name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
    const usual = "default" in option ? option.default : undefined;
    command.addOption(new Option(`--${flag} <${option.takes}>`, option.help).default(usual, usual));
  }
  command
    .option("--plot <file>", "where to write the plot, as SVG", ".state/rehearsal.svg")
    .option("--json", "print the figures as JSON in place of the report")
    .action(run);
}

/**
 * @param {string} file
 * @param {{pool?: string, plot: string, json?: boolean} & import("./simulator.js").Options} flags
 */
async function run(file, { pool, plot, json, ...options }) {
  const events = readEventFiles([file], { standIn: UNSET });
  const pools = pool === undefined ? [] : readEventFiles([pool], { standIn: UNSET });
  checkWritable(plot, "the plot");

  const bar = new ProgressBar(process.stderr);
  const request = {
    settings: sourceOf(file, events),
    pool: pool === undefined ? undefined : sourceOf(pool, pools),
    options,
  };
  const playing = rehearse(request, (progress) => bar.show(progress)).finally(() => bar.clear());
  // A refusal may quote a variable's value, which this hides. Without the settings, it does not
  // also ask for secrets to come from variables, as `apply` does.
  const mistakes = new Mistakes([...events, ...pools].map((found) => ({ ...found, settings: {} })));
  const outcome = await mistakes.note(() => playing);
  if (!outcome) return mistakes.throwIfAny();
  console.log(
    json ? JSON.stringify({ ...outcome.figures, plot }) : `${outcome.report}\n\nPlot: ${plot}`,
  );
  writeFileSync(plot, outcome.plot);
}

/**
 * @param {string} path
 * @param {import("../settings/files.js").EventFile[]} found
 * @returns {import("./simulator.js").Source}
 */
function sourceOf(path, found) {
  const files = found.map(({ file, kind, id, settings }) => ({
    path: file,
    id,
    isPool: kind === "pool",
    text: JSON.stringify(settings),
  }));
  return { path, files, unset: UNSET };
}
