// Recomputes places in a draw from the event's public summary. It needs nothing but Node.
//
//   node check-draw.js SUMMARY_URL SEED_HASH ENTRY...
//
// SEED_HASH is the one that you noted before the draw. docs/reference/sales.md says what this proves.

import { createHash } from "node:crypto";

const ROUNDS = 10;
const MIN_BITS = 8;

const [url, seedHash, ...entries] = process.argv.slice(2);
if (entries.length === 0 || !entries.every((entry) => /^[1-9]\d*$/.test(entry))) {
  fail("Usage: node check-draw.js SUMMARY_URL SEED_HASH ENTRY...");
}

const response = await fetch(url);
if (!response.ok) fail(`The summary answered ${response.status}.`);
const { draw } = /** @type {{ draw?: { seed?: string, entrants: number } }} */ (
  await response.json()
);
if (!draw?.seed) fail("This event has made no draw yet.");

const seed = Buffer.from(draw.seed, "hex");
if (sha256(seed).toString("hex") !== seedHash.toLowerCase())
  fail("The seed does not match that hash.");

console.log(`The seed matches its hash. The draw had ${draw.entrants} entrants.`);
for (const entry of entries) {
  console.log(`Entry ${entry} has place ${placeOf(Number(entry), draw.entrants)}.`);
}

/**
 * Shuffles a range of 2^bits numbers, again and again until the result is one of the places.
 * @param {number} entry
 * @param {number} entrants
 */
function placeOf(entry, entrants) {
  if (entry > entrants) return entry;
  const bits = Math.max(MIN_BITS, (entrants - 1).toString(2).length);
  let index = entry - 1;
  do index = shuffle(index, Math.ceil(bits / 2));
  while (index >= entrants);
  return index + 1;
}

/**
 * A Feistel network keyed by the seed.
 * @param {number} index
 * @param {number} halfBits
 */
function shuffle(index, halfBits) {
  const mask = 2 ** halfBits - 1;
  let [left, right] = [index >>> halfBits, index & mask];
  for (let round = 0; round < ROUNDS; round++) {
    const input = Buffer.from([...seed, round, 0, 0, 0, 0]);
    input.writeUInt32BE(right, seed.length + 1);
    [left, right] = [right, left ^ (sha256(input).readUInt32BE() & mask)];
  }
  return left * 2 ** halfBits + right;
}

/** @param {Buffer} bytes */
function sha256(bytes) {
  return createHash("sha256").update(bytes).digest();
}

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(message);
  process.exit(1);
}
