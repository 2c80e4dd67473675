// Runs a load generator, and collects the JSON lines that its script prints.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";

/** @param {string} name A file in generators/. */
export const scriptFile = (name) => join(import.meta.dirname, "generators", name);

/**
 * A script that prints the line "enough" is interrupted, as wrk has no other way to end early.
 * @param {string} program
 * @param {string[]} args
 * @param {string} [input] For stdin, which keeps tickets and tokens off the command line.
 * @returns {Promise<any[]>}
 */
export async function generate(program, args, input) {
  const child = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
  const kill = () => child.kill("SIGKILL");
  process.once("exit", kill);
  child.stdin.end(input);

  /** @type {string[]} */
  const lines = [];
  createInterface(child.stdout).on("line", (line) =>
    line === "enough" ? child.kill("SIGINT") : lines.push(line),
  );
  const [code] = await once(child, "close");
  process.off("exit", kill);

  const results = lines.filter((line) => line.startsWith("{")).map((line) => JSON.parse(line));
  if (code === 0 && results.length > 0) return results;
  throw new Error(`${program} failed:\n${lines.slice(-20).join("\n")}`);
}
