/**
 * Returns the parts of a tag that `Intl` needs here: the language with its script and region, and its digits. `Intl`
 * throws at a few tags that are well formed, such as `en-x-lvariant`, and then the language alone stands in.
 * @param {string} tag
 */
export function forIntl(tag) {
  try {
    const { baseName, numberingSystem } = new Intl.Locale(tag);
    return new Intl.Locale(baseName, { numberingSystem }).toString();
  } catch {
    return tag.match(/^[a-z]{2,3}(?![a-z])/i)?.[0] ?? "en";
  }
}
