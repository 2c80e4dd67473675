// An object's response on its way to the client. It is JavaScript so that no Rust future has to
// live while a relay holds a long poll, or be woken when thousands are released at once.

/**
 * @param {Promise<Response>} pending
 * @param {number} timeoutMs
 * @param {(...request: unknown[]) => Promise<Response>} fallback For a refusal or a failure.
 * @param {unknown} incoming
 * @param {unknown} env
 * @param {unknown} context
 * @returns {Promise<Response>}
 */
export function orElse(pending, timeoutMs, fallback, incoming, env, context) {
  const fallBack = () => fallback(incoming, env, context);
  // The timer goes with the request, which is cheaper than clearing it.
  const timeout = new Promise((resolve) => setTimeout(resolve, timeoutMs));
  return Promise.race([pending, timeout]).then((it) => (it?.ok ? it : fallBack()), fallBack);
}

/**
 * @param {Response | Promise<Response>} pending
 * @param {{headers: Record<string, string>}} init
 */
export async function withHeaders(pending, { headers }) {
  const response = await pending;
  const copy = new Response(response.body, response);
  for (const [name, value] of Object.entries(headers)) copy.headers.set(name, value);
  return copy;
}
