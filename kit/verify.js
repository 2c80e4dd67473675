// `anteroom/verify`: what an origin needs to check Anteroom's tokens, and to call Anteroom back.
// It uses only jose and web standards, so the same file runs in Node, Next.js and Workers.

import {
  createLocalJWKSet,
  createRemoteJWKSet,
  customFetch,
  decodeJwt,
  errors,
  jwtVerify,
} from "jose";

/**
 * What a good token says.
 * @typedef {object} Claims
 * @property {"anteroom"} iss
 * @property {string} aud The event's id.
 * @property {string} sub The invite's `sub`, or else an id for the visitor.
 * @property {string} sid The session. Allow one order for each.
 * @property {"queue" | "off" | "bypass" | "visit" | (string & {})} via Why the request was let in.
 * @property {string} [pool] The event's pool, if it is in one.
 * @property {number} iat
 * @property {number} exp
 */

/**
 * A Fetch request, a Node request, or anything else that has their headers.
 * @typedef {{headers: {get(name: string): string | null} | Record<string, string | string[] | undefined>}} HasHeaders
 */

/**
 * Resolves with the claims of a request's token, or with null if it has no good token. It rejects if
 * the keys cannot be fetched, because that says nothing about the token.
 * @typedef {(request: HasHeaders) => Promise<Claims | null>} Verify
 */

/** @typedef {(url: string, init: RequestInit) => Promise<Response>} Fetch */

/**
 * @typedef {object} VerifierOptions
 * @property {string | URL} [url] The site that Anteroom runs on. It is required unless `keys` is given.
 * @property {readonly string[]} [events] The events whose tokens count.
 * @property {readonly string[]} [pools] The pools whose events' tokens count.
 * @property {{keys: object[]}} [keys] A copy of `jwks.json`, to use in place of fetching it.
 * @property {Fetch} [fetch] Replaces the global `fetch`, for example with a service binding's.
 * @property {number} [timeoutMs] How long to wait for the keys. The default is 5,000.
 */

/**
 * @typedef {object} OriginOptions
 * @property {string | URL} url The site that Anteroom runs on.
 * @property {string | Record<string, string>} secret The event's `originAccess.secret`, or several by the id of their event or pool.
 * @property {Fetch} [fetch] Replaces the global `fetch`, for example with a service binding's.
 * @property {number} [timeoutMs] How long to wait for an answer. The default is 5,000.
 */

/** @typedef {{aud: string, sid: string, via?: string}} Session The claims that name a session. */

/**
 * @typedef {object} Origin
 * @property {(claims: Session) => Promise<void>} release Ends a session and frees its slot. It is safe to repeat.
 * @property {(claims: Session, seconds: number) => Promise<boolean>} hold Keeps a session for 1 to 3,600 seconds, or resolves with false if it has ended.
 * @property {(event: string, count: number) => Promise<void>} setStock Says how many items are left.
 * @property {(pool: string, count: number) => Promise<void>} setPoolStock Says the same for a pool, with that pool's secret.
 */

const API = "/_anteroom/v1";
const ID = /^[a-z0-9][a-z0-9-]{0,62}$/;
const TIMEOUT_MS = 5000;

/** A name of our own, which a firewall rule can allow. Bot defences often refuse a library's default. */
const USER_AGENT = "anteroom-verify";

/** As long as Anteroom lets `jwks.json` be cached. A retired key is trusted for this long. */
const KEYS_MAX_AGE_MS = 60_000;

/** An unknown `kid` causes a refetch at most this often, so forged tokens cannot cause a flood. */
const REFETCH_INTERVAL_MS = 1000;

/** As much as a cookie holds. Anteroom issues no longer token, and a longer one is not read. */
const MAX_TOKEN_LENGTH = 4096;

/** A browser keeps the tokens of about five events. Token cookies past this many are not read. */
const MAX_COOKIES = 32;

/** The gate checks as many cookies of one name. Checking more would let a request waste the CPU. */
const MAX_SIGNATURE_CHECKS = 4;

/** Cookie libraries keep one value for each name, but a browser sends one for each domain and path. */
const TOKEN_COOKIE = /(?:^|;) *anteroom_token_([a-z0-9-]+)=([\w.-]+)/g;

/**
 * Makes the function that checks a request's token. Make it once, because it caches the keys.
 * @param {VerifierOptions} options
 * @returns {Verify & {verify: Verify}}
 */
export function createVerifier(options) {
  const events = idsIn("events", options?.events);
  const pools = idsIn("pools", options?.pools);
  if (events.size + pools.size === 0) {
    throw new TypeError('List the tokens that count in `events` or `pools`, such as ["summer"].');
  }
  const keys = options.keys ? givenKeys(options.keys) : fetchedKeys(options);

  /** @param {Claims} claims */
  const isListed = ({ aud, pool }) => events.has(aud) || (pool !== undefined && pools.has(pool));

  /**
   * @param {string} token
   * @returns {Promise<Claims | null>}
   */
  async function check(token) {
    if (token.length > MAX_TOKEN_LENGTH) return null;
    try {
      const rules = { algorithms: ["ES256"], issuer: "anteroom", requiredClaims: ["exp", "sid"] };
      const claims = withVia((await jwtVerify(token, keys, rules)).payload);
      return isListed(claims) && typeof claims.sid === "string" && claims.sid ? claims : null;
    } catch (error) {
      if (error instanceof errors.JOSEError) return null;
      throw error;
    }
  }

  /** @type {Verify} */
  async function verify(request) {
    // As in the gate, the header counts if a request has both.
    const sent = headerOf(request, "anteroom-token");
    const tokens = sent ? [sent] : likelyTokens(headerOf(request, "cookie"), isListed);
    for (const token of tokens) {
      const claims = await check(token);
      if (claims) return claims;
    }
    return null;
  }

  return Object.assign(verify, { verify });
}

/**
 * Makes the calls with which an origin releases a session, holds a session and sets the stock.
 * Each rejects if Anteroom refuses it or does not answer. A refusal's error has `status` and `code`.
 * @param {OriginOptions} options
 * @returns {Origin}
 */
export function createOrigin(options) {
  const { site, send, timeoutMs } = connectionOf(options);
  const secretOf = secretsIn(options.secret);

  /**
   * Calls one of an event's or a pool's routes, and returns false if the session that it names is unknown.
   * @param {string} action What is being tried, for an error's message.
   * @param {string} event
   * @param {{method: string, path?: string, json?: object, kind?: string}} call
   */
  async function call(action, event, { method, path = "", json, kind = "event" }) {
    if (!isId(event)) throw new TypeError(`Cannot ${action}: the ${kind}'s id is not valid.`);
    const headers = {
      Authorization: `Bearer ${secretOf(event)}`,
      "Content-Type": "application/json",
      "User-Agent": USER_AGENT,
    };
    const failure = `Could not ${action} of the ${kind} "${event}"`;
    let response, text;
    try {
      response = await send(`${site}${API}/admin/${kind}s/${event}${path}`, {
        method,
        headers,
        body: json && JSON.stringify(json),
        // Following a redirect could hand the secret to another page.
        redirect: "manual",
        signal: AbortSignal.timeout(timeoutMs),
      });
      text = await response.text();
    } catch (cause) {
      throw new Error(`${failure}: ${site} did not answer.`, { cause });
    }

    const { status } = response;
    const answer = objectIn(text);
    if (response.ok && answer) return true;
    if (answer?.code === "unknown_session") return false;
    // Another server's answer is not quoted, because an error page may repeat the request's headers.
    const isProblem = response.headers.get("Content-Type")?.startsWith("application/problem+json");
    const { code, detail } = (isProblem && answer) || {};
    const reason = code ? `${code} (${detail})` : "but not as Anteroom does. Check `url`";
    const message = `${failure}: ${site} answered ${status}, ${reason}.`;
    throw Object.assign(new Error(message), { status, code });
  }

  /**
   * Only a session from the queue has a slot. For any other token nothing is sent, so nothing can fail.
   * @param {"release" | "hold"} verb
   * @param {Session} claims
   * @param {object} [json]
   */
  async function changeSession(verb, claims, json) {
    if (typeof claims?.sid !== "string") {
      throw new TypeError(`${verb}() takes the claims that verify() resolved with.`);
    }
    if ((claims.via ?? "queue") !== "queue") return true;
    const path = `/sessions/${encodeURIComponent(claims.sid)}/${verb}`;
    return call(`${verb} a session`, claims.aud, { method: "POST", path, json });
  }

  /** @type {(kind: "event" | "pool", id: string, count: number) => Promise<void>} */
  async function setStock(kind, id, count) {
    // JSON would turn NaN into null, which removes the stock, and would leave out undefined.
    if (!Number.isSafeInteger(count) || count < 0) {
      const start =
        kind === "pool" ? "setPoolStock() takes a pool's" : "setStock() takes an event's";
      throw new TypeError(`${start} id and a whole number, 0 or more.`);
    }
    await call("set the stock", id, { method: "PATCH", json: { stock: count }, kind });
  }

  return {
    async release(claims) {
      await changeSession("release", claims);
    },
    hold: (claims, seconds) => changeSession("hold", claims, { seconds }),
    setStock: (event, count) => setStock("event", event, count),
    setPoolStock: (pool, count) => setStock("pool", pool, count),
  };
}

/**
 * Reads a header, or returns "" if the request has none.
 * @param {HasHeaders} request
 * @param {string} name In lower case.
 */
function headerOf(request, name) {
  const headers = request?.headers;
  if (!headers || typeof headers !== "object" || headers instanceof Promise) {
    throw new TypeError(
      "verify() takes a request, or an object like { headers: await headers() }.",
    );
  }
  if (typeof headers.get === "function") return headers.get(name) ?? "";
  const [, value] = Object.entries(headers).find(([key]) => key.toLowerCase() === name) ?? [];
  return [value ?? []].flat().join("; ");
}

/**
 * Picks the tokens in a `Cookie` header that are worth a signature check, the best first. Their claims
 * are read unchecked, so that stale cookies cost little and cannot crowd out a live one.
 * @param {string} cookies
 * @param {(claims: Claims) => boolean} isListed
 */
function likelyTokens(cookies, isListed) {
  const likely = [];
  for (const [, event, token] of [...cookies.matchAll(TOKEN_COOKIE)].slice(0, MAX_COOKIES)) {
    const claims = uncheckedClaims(token);
    if (claims?.aud === event && isListed(claims) && claims.exp * 1000 > Date.now()) {
      likely.push({ token, isQueued: Number(claims.via === "queue"), iat: claims.iat });
    }
  }
  // A session from the queue says more than a token that anyone could have, and the newest is in use.
  likely.sort((a, b) => b.isQueued - a.isQueued || b.iat - a.iat);
  return likely.slice(0, MAX_SIGNATURE_CHECKS).map(({ token }) => token);
}

/** @param {string} token */
function uncheckedClaims(token) {
  try {
    const claims = withVia(decodeJwt(token));
    return typeof claims.exp === "number" && typeof claims.iat === "number" ? claims : null;
  } catch {
    return null;
  }
}

/**
 * Fills in `via`, which a token from 0.1.0 does not have.
 * @param {import("jose").JWTPayload} payload
 */
function withVia(payload) {
  return /** @type {Claims} */ ({ via: "queue", ...payload });
}

/**
 * Finds a token's key in Anteroom's `jwks.json`, which it fetches when needed.
 * @param {VerifierOptions} options
 * @returns {import("jose").JWTVerifyGetKey}
 */
function fetchedKeys(options) {
  const { site, send, timeoutMs } = connectionOf(options);
  const url = new URL(`${API}/jwks.json`, site);
  const keys = createRemoteJWKSet(url, {
    cacheMaxAge: KEYS_MAX_AGE_MS,
    cooldownDuration: REFETCH_INTERVAL_MS,
    timeoutDuration: timeoutMs,
    headers: { "User-Agent": USER_AGENT },
    // jose's own error leaves out the status, which tells a firewall from a wrong address.
    async [customFetch](href, init) {
      const response = await send(href, init);
      if (response.status === 200) return response;
      await response.body?.cancel();
      throw new Error(`the answer had status ${response.status}`);
    },
  });

  return (header, token) =>
    keys(header, token).catch((cause) => {
      const isTokensFault =
        cause instanceof errors.JWKSNoMatchingKey ||
        cause instanceof errors.JWKSMultipleMatchingKeys;
      if (isTokensFault) throw cause;
      // jose reports some failed fetches with the class that it also uses for bad tokens.
      throw new Error(`Could not fetch Anteroom's keys from ${url}: ${cause.message}`, { cause });
    });
}

/**
 * Finds a token's key in a copy of `jwks.json`.
 * @param {{keys: object[]}} jwks
 * @returns {import("jose").JWTVerifyGetKey}
 */
function givenKeys(jwks) {
  const isPublic = (/** @type {any} */ key) => key?.kty === "EC" && !key.d;
  if (!Array.isArray(jwks.keys) || jwks.keys.length === 0 || !jwks.keys.every(isPublic)) {
    throw new TypeError(`\`keys\` must be the parsed ${API}/jwks.json, with public keys only.`);
  }
  return createLocalJWKSet(jwks);
}

/**
 * Checks the options that say how to reach Anteroom.
 * @param {Pick<VerifierOptions, "url" | "fetch" | "timeoutMs">} options
 */
function connectionOf({ url, fetch: given, timeoutMs = TIMEOUT_MS } = {}) {
  if (!/^https?:\/\//i.test(String(url)) || !URL.canParse(String(url))) {
    throw new TypeError('`url` must be the site\'s address, such as "https://shop.example.com".');
  }
  if (given !== undefined && typeof given !== "function") {
    throw new TypeError("`fetch` must be a function.");
  }
  if (!Number.isSafeInteger(timeoutMs) || timeoutMs <= 0) {
    throw new TypeError("`timeoutMs` must be a whole number above 0.");
  }
  /** The global is looked up at each call, because frameworks replace it. @type {Fetch} */
  const send = given ?? ((href, init) => fetch(href, init));
  return { site: new URL(String(url)).origin, send, timeoutMs };
}

/**
 * Checks the option `secret`, and returns the function that gives an event's secret.
 * @param {OriginOptions["secret"]} secret
 * @returns {(event: string) => string}
 */
function secretsIn(secret) {
  /** @type {(name: string, value: unknown) => string} */
  const checked = (name, value) => {
    // A secret that is read from a file often ends in a line break.
    const text = typeof value === "string" ? value.trim() : "";
    // `fetch` would refuse other characters with an error that quotes the secret.
    if (/^[ -~]+$/.test(text)) return text;
    throw new TypeError(`${name} must be an event's originAccess.secret, in printable ASCII.`);
  };
  if (!secret || typeof secret !== "object") {
    const only = checked("`secret`", secret);
    return () => only;
  }

  const events = Object.keys(secret);
  if (Array.isArray(secret) || events.length === 0 || !events.every(isId)) {
    throw new TypeError("`secret` must be one secret, or an object of secrets by event id.");
  }
  const secrets = new Map(events.map((id) => [id, checked(`\`secret["${id}"]\``, secret[id])]));
  return (event) => {
    const found = secrets.get(event);
    if (!found) throw new Error(`\`secret\` has no entry for the event "${event}".`);
    return found;
  };
}

/**
 * Checks an option that lists ids.
 * @param {string} option
 * @param {unknown} ids
 * @returns {Set<string>}
 */
function idsIn(option, ids = []) {
  if (Array.isArray(ids) && ids.every(isId)) return new Set(ids);
  throw new TypeError(
    `\`${option}\` must be a list of ids, such as ["summer"]. An id has lower-case letters, digits and hyphens.`,
  );
}

/** @param {unknown} value */
function isId(value) {
  return typeof value === "string" && ID.test(value);
}

/**
 * Parses a JSON object, or returns null if the text is anything else.
 * @param {string} text
 * @returns {{code?: string, detail?: string} | null}
 */
function objectIn(text) {
  try {
    const value = JSON.parse(text);
    return typeof value === "object" ? value : null;
  } catch {
    return null;
  }
}
