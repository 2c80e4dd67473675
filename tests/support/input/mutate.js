// Turns valid text into text that is nearly valid, the same way for the same seed.

import { createHash } from "node:crypto";

const NUMBERS = [
  ...["0", "-0", "1", "-1", "0.5", "1.", ".1", "1e9", "1e999", "0x10", "+1", "", "٣"],
  ...["nan", "NaN", "inf", "-inf", "255", "65536", "2147483648", "4294967295", "4294967296"],
  ...["9007199254740993", "18446744073709551615", "18446744073709551616", "9".repeat(400)],
];

const FRAGMENTS = [
  ..." \t\"'\\/.,;:=&?#@*%+-_~|<>[]{}",
  ...[
    "\0",
    "\r\n",
    "\x7f",
    "\x80",
    "\xff",
    "é",
    "İ",
    "ß",
    "한",
    "😀",
    "\u202e",
    "\ufeff",
    "\ud800",
  ],
  ...["%00", "%0d%0a", "%2e%2e", "%2f", "%5c", "%25", "%c0%af", "%ff", "%e2%82", "%zz"],
  ...["..", "/../", "//", "://", "[::1]", "::ffff:", ":99999", "xn--", "{{", "null", "\\u0000"],
];

/** What separates the items of a list, in one kind of header or another. */
const SEPARATORS = [",", ";", "&", "/", "."];

export class Mutator {
  #state = 1;

  reseed(seed) {
    this.#state = createHash("sha256").update(String(seed)).digest().readUInt32LE() || 1;
  }

  /** A whole number from 0 to just under `limit`, by xorshift. */
  below(limit) {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return Math.floor(((this.#state >>> 0) / 2 ** 32) * limit);
  }

  oneIn = (count) => this.below(count) === 0;

  pick = (items) => items[this.below(items.length)];

  /** Makes one change, and sometimes more. */
  mutate(text) {
    const [at, to] = [this.below(text.length + 1), this.below(text.length + 1)].sort(
      (a, b) => a - b,
    );
    const [before, middle, after] = [text.slice(0, at), text.slice(at, to), text.slice(to)];
    const changed = this.pick([
      () => before,
      () => before + after,
      () => before + this.pick(FRAGMENTS) + middle + after,
      () => before + this.pick(FRAGMENTS) + after,
      () => before + String.fromCharCode(this.below(256)) + (middle + after).slice(1),
      () => before + this.pick(FRAGMENTS).repeat(this.below(600)) + middle + after,
      () => before + middle.slice(0, 40).repeat(this.below(100)) + after,
      () => before + middle.toUpperCase() + after,
      () => this.#withNumbers(text, NUMBERS),
      // Sorting, and bounds on counts, go wrong only in long lists.
      ...Array(4).fill(() => this.#lengthened(text)),
    ])();
    return this.oneIn(4) ? this.mutate(changed) : changed;
  }

  /** Replaces some of the numbers in `text`. */
  #withNumbers(text, numbers) {
    return text.replace(/\d+(\.\d+)?/g, (number) => (this.oneIn(2) ? this.pick(numbers) : number));
  }

  /** Makes a long list of the items of a short one, with one odd number all through it. */
  #lengthened(text) {
    const separator = SEPARATORS.find((each) => text.includes(each)) ?? ",";
    const items = text.split(separator);
    const list = Array.from({ length: 2 + this.below(60) }, () => this.pick(items).slice(0, 400));
    return this.#withNumbers(list.join(separator), [this.pick(NUMBERS).slice(0, 20)]);
  }

  /** A JSON value of the wrong kind, size or depth, as text. */
  oddJson() {
    const depth = this.pick([1, 100, 200, 20_000]);
    return this.pick([
      ...["null", "true", "{}", '""', '"\\ud800"', '"\\u0000"', this.pick(NUMBERS)],
      "[".repeat(depth) + "]".repeat(depth),
      `${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`,
      JSON.stringify(this.pick(FRAGMENTS).repeat(depth)),
    ]);
  }
}
