// The origin fetch. It is JavaScript so that no Rust future has to live while the origin works.

/**
 * @param {Request} incoming
 * @param {string} url
 * @param {string | undefined} token The origin sees this, and never a value that the client sent.
 * @param {string | undefined} host The public host, if `url` names another.
 * @param {boolean} isHttps
 * @param {boolean} hasProxySecret
 * @returns {Promise<Response>}
 */
export function forward(incoming, url, token, host, isHttps, hasProxySecret) {
  // A copy of an incoming request keeps its body, and its refusal to follow redirects.
  const request = new Request(url, incoming);
  const { headers } = request;
  if (token) headers.set("anteroom-token", token);
  else headers.delete("anteroom-token");
  // CGI-style servers read this spelling as the same header.
  headers.delete("anteroom_token");
  if (hasProxySecret) headers.delete("anteroom-proxy-secret");
  if (host) {
    headers.set("x-forwarded-host", host);
    headers.set("x-forwarded-proto", isHttps ? "https" : "http");
  }
  const originResponse = token ? fetch(request).then(keepPrivate) : fetch(request);
  // `stand-in.js` answers with this if the Wasm restarts meanwhile.
  Object.assign(incoming, { originResponse });
  return originResponse;
}

/**
 * A cache in front would otherwise be free to serve a guarded page to those who have not queued.
 * @param {Response} response
 */
function keepPrivate(response) {
  if (response.headers.has("cache-control")) return response;
  const copy = new Response(response.body, response);
  copy.headers.set("cache-control", "private");
  return copy;
}

/**
 * Passes a response straight on, unless it failed or has a header that the gate acts on.
 * @param {Promise<Response>} pending
 * @param {(response: Response | undefined, ...request: unknown[]) => Promise<Response>} finish
 * @param {unknown} incoming
 * @param {unknown} env
 * @param {unknown} context
 * @returns {Promise<Response>}
 */
export function passOn(pending, finish, incoming, env, context) {
  return pending.then(
    (response) => {
      const { headers } = response;
      const isPlain = !headers.has("anteroom-release") && !headers.has("location");
      return isPlain ? response : finish(response, incoming, env, context);
    },
    () => finish(undefined, incoming, env, context),
  );
}
