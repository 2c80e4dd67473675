// The runtime's `Intl`, for one language. Each part is made when it is first used, since many pages have no number.

/** @param {string} tag */
export function numbers(tag) {
  /** @type {Intl.NumberFormat | undefined} */
  let format;
  /** @type {Intl.PluralRules | undefined} */
  let plurals;
  return {
    /** @param {number} number */
    written: (number) => (format ??= new Intl.NumberFormat(tag)).format(number),
    /** @param {number} count */
    formOf: (count) => (plurals ??= new Intl.PluralRules(tag)).select(count),
  };
}
