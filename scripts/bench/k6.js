// Runs a k6 scenario, for loads that follow a clock instead of the server's answers.

import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { generate, scriptFile } from "./generator.js";
import { SCRATCH } from "./servers.js";

const QUIET = ["--quiet", "--no-usage-report", "--log-format=raw", "--log-output=stdout"];

/**
 * @param {string} scenario A module in generators/.
 * @param {object} plan What the scenario reads from the file that PLAN names.
 */
export function k6(scenario, plan) {
  const file = join(SCRATCH, `${randomUUID()}.json`);
  writeFileSync(file, JSON.stringify(plan));
  // An empty address turns off k6's control server, whose port two runs would contend for.
  const args = ["run", ...QUIET, "--address=", `--env=PLAN=${file}`, scriptFile(`${scenario}.js`)];
  return generate("k6", args);
}
