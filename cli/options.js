// What the commands share: parsers for their options, and their exit status.

import { InvalidArgumentError } from "commander";

/** @type {(least: number, most: number) => (text: string) => number} */
export const wholeNumber = (least, most) => (text) => {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
};

/** @param {boolean} isWell */
export const report = (isWell) => void (process.exitCode = isWell ? 0 : 1);
