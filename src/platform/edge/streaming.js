// Requests on their way to the origin, and responses on theirs from a relay. The latter is JavaScript so that
// no Rust future has to live while a relay holds a long poll, or be woken when thousands are released at
// once. `streaming.rs` declares these functions.

/**
 * Returns the request that is to go to the origin.
 * @param {Request} incoming
 * @param {string} url
 * @param {string | undefined} token It replaces any that the client sent.
 * @param {string | undefined} host The public host, if `url` names another.
 * @param {boolean} isHttps
 */
export function copyForOrigin(incoming, url, token, host, isHttps) {
  // A copy of an incoming request keeps its body, and its refusal to follow redirects.
  const request = new Request(url, incoming);
  const { headers } = request;
  if (token) headers.set("anteroom-token", token);
  if (host) {
    headers.set("x-forwarded-host", host);
    headers.set("x-forwarded-proto", isHttps ? "https" : "http");
  }
  return request;
}

/**
 * Reads what is left of a body. A browser that is still uploading would not listen to a redirect.
 * @param {Request} request
 */
export async function discardBody({ body }) {
  if (!body?.locked) await body?.pipeTo(new WritableStream());
}

/**
 * Returns them with commas between, since one text reaches the Wasm for less than a list does.
 * @param {Response} response
 */
export function headerNames(response) {
  return [...response.headers.keys()].join();
}

/**
 * Returns a relay's response, or failing that the fallback's.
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
 * Returns a copy of a response, with these headers set.
 * @param {Response | Promise<Response>} pending
 * @param {{headers: Headers}} init
 */
export async function withHeaders(pending, { headers }) {
  const response = await pending;
  const copy = new Response(response.body, response);
  for (const [name, value] of headers) copy.headers.set(name, value);
  return copy;
}

/** @param {Response} response */
export function cookiesSetBy(response) {
  return response.headers.getSetCookie();
}
