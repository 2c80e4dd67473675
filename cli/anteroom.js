#!/usr/bin/env node
// The command `anteroom`. It exits with 0 if all is well, 1 if it has found something, and 2 if it could not do its job.

import { Argument, Command, Option } from "commander";
import manifest from "../package.json" with { type: "json" };
import { Api } from "./api.js";
import { dev } from "./dev.js";
import { doctor } from "./doctor/doctor.js";
import { printError } from "./fault.js";
import { init } from "./init.js";
import { STEP_NAMES, keys } from "./keys.js";
import { addLoad } from "./load/command.js";
import { report, wholeNumber } from "./options.js";
import { PAUSE, RESUME, switchState } from "./pause.js";
import { addRehearse } from "./rehearse/command.js";
import { apply, diff } from "./settings/commands.js";
import { inspectEventFiles } from "./settings/files.js";
import { stats } from "./stats.js";

const FILES =
  "JSON files of settings, each named after its event or pool (default: pools/ and events/)";

const program = new Command("anteroom")
  .description("A virtual waiting room on Cloudflare Workers.")
  .version(manifest.version)
  .addHelpText(
    "after",
    "\ndiff, apply, stats, pause, resume, doctor and load read ANTEROOM_URL and ANTEROOM_TOKEN.",
  )
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2));

program
  .command("init")
  .description("write a project that wrangler can deploy; files that exist are kept")
  .argument("[folder]", "where to write it", ".")
  .action(init);

program
  .command("dev")
  .description("run the project's Worker on this machine, with the events in events/")
  .addOption(
    new Option("--origin <url>", "the site to guard (default: a sample page)").env("ORIGIN"),
  )
  .option("--env <name>", "the environment of wrangler.toml to run")
  .option("--port <number>", "0 takes any free one", wholeNumber(0, 65_535), 8787)
  .option("--state <folder>", "where queues and local secrets are kept", ".state/dev")
  .option("--keep-running", "go on after the shell or program that started it has ended")
  .action(dev);

program
  .command("keys")
  .description("make the secrets, or take a step in rotating the signing key")
  .addArgument(
    new Argument("[step]", "once there are secrets, add is the default").choices(STEP_NAMES),
  )
  .option("--file <file>", "where the secrets are kept", "secrets.json")
  .action(keys);

program
  .command("diff")
  .description(
    "show what apply would change, and any drift; exits with 1 if it would change anything",
  )
  .argument("[files...]", FILES)
  .option("--undo-drift", "show what apply would change with this option, so that drift counts too")
  .action(async (paths, options) =>
    report(await diff(Api.fromEnvironment(), inspectEventFiles(paths), options)),
  );

program
  .command("apply")
  .description("change what the files have changed since they were last applied")
  .argument("[files...]", FILES)
  .option("--overwrite", "where someone else has changed the same setting, let the file win")
  .option("--undo-drift", "also undo what only someone else has changed, apart from the stock")
  .action(async (paths, options) =>
    report(await apply(Api.fromEnvironment(), inspectEventFiles(paths), options)),
  );

program
  .command("stats")
  .description("show events' figures and states")
  .argument("[events...]", "their ids (default: all)")
  .option("--json", "print a line of JSON in place of a table")
  .option("--watch", "go on until stopped")
  .option("--every <seconds>", "how often to look when watching", wholeNumber(1, 3600), 5)
  .action((events, options) => stats(Api.fromEnvironment(), events, options));

for (const { name, move, description } of [
  {
    name: "pause",
    move: PAUSE,
    description: "stop letting people in; joins go on, and places are kept",
  },
  { name: "resume", move: RESUME, description: "let people in again after a pause" },
]) {
  program
    .command(name)
    .description(description)
    .argument("<event>", "its id")
    .option("--pool", "the id is a pool's, so this holds for all of its events")
    .action(async (id, { pool }) =>
      report(await switchState(Api.fromEnvironment(), move, { kind: pool ? "pool" : "event", id })),
    );
}

program
  .command("doctor")
  .description("check a deployment, and say how to fix what is wrong; exits with 1 if anything is")
  .argument("[event]", "say whether this sale is ready (default: check every event)")
  .action(async (event) => report(await doctor(Api.fromEnvironment(), event)));

addRehearse(program);
addLoad(program);

await program.parseAsync().catch((error) => {
  printError(error);
  process.exit(2);
});
