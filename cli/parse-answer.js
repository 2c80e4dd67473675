// Reads what a server has sent. This runs in Node and in k6.

/**
 * Returns a body's JSON, or undefined if it has none. A firewall or a proxy may answer with a page.
 * @param {string} body
 */
export function parseAnswer(body) {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}
