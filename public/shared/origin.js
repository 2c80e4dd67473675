/** Anteroom serves each module straight under this folder. */
const SERVED = /^https?:\/\/[^/]+(?=\/_anteroom\/[^/?#]+\.js(?:[?#]|$))/;

/**
 * Returns where Anteroom runs, for a caller that has not said: the site that served this module, if
 * Anteroom did, and otherwise the page's. A bundled module's own URL may be a CDN's, a `file:` URL
 * from the machine that built it, or missing.
 */
export function defaultOrigin() {
  const own = import.meta.url;
  // A server that renders the page has no location, and may make a client that it never uses.
  return SERVED.exec(own)?.[0] ?? globalThis.location?.origin ?? own;
}
