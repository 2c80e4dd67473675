// The runtime's `Intl`, for one language. Each part is made when it is first used, since many pages have no number.

import { forIntl } from "../../../public/shared/intl.js";

/** @param {string} tag */
export function numbers(tag) {
  /** @type {Intl.NumberFormat | undefined} */
  let format;
  /** @type {Intl.PluralRules | undefined} */
  let plurals;
  return {
    /** @param {number} number */
    written: (number) => (format ??= new Intl.NumberFormat(forIntl(tag))).format(number),
    /** @param {number} count */
    formOf: (count) => (plurals ??= new Intl.PluralRules(forIntl(tag))).select(count),
  };
}
