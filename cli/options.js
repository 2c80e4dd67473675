// What the commands share: checks of their options, and their exit status.

import { appendFileSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { InvalidArgumentError } from "commander";
import { Fault } from "./fault.js";

/** @type {(least: number, most: number) => (text: string) => number} */
export const wholeNumber = (least, most) => (text) => {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
};

/**
 * Tries a path before a long run, and leaves any file there as it is.
 * @param {string} path
 * @param {string} what What is to be written there.
 */
export function checkWritable(path, what) {
  try {
    const isNew = !existsSync(path);
    mkdirSync(dirname(path), { recursive: true });
    appendFileSync(path, "");
    if (isNew) rmSync(path);
  } catch (error) {
    throw new Fault(`cannot write ${what} to ${path}: ${/** @type {Error} */ (error).message}`);
  }
}

/** @param {boolean} isWell */
export const report = (isWell) => void (process.exitCode = isWell ? 0 : 1);
