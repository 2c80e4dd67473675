/** Calls the admin API with the operator's token, which lasts as long as the tab. */

const BASE = "/_anteroom/v1/admin";
const TOKEN_KEY = "anteroom.adminToken";

/** The limit on a request. It is longer than the Worker's own, whose error says more. */
const TIMEOUT_MS = 15_000;

/** @typedef {Record<string, any>} Settings An event as the API shows it, or a patch to one. */

/** The operator's sign-in. Fires `change` on signing in or out. */
class Login extends EventTarget {
  /** Why the operator was signed out, unless they chose to be. */
  endedBecause = "";

  get token() {
    return sessionStorage.getItem(TOKEN_KEY);
  }

  /** @param {string} token Kept only if the API accepts it. */
  async start(token) {
    await send("GET", "/events", undefined, token);
    sessionStorage.setItem(TOKEN_KEY, token);
    this.dispatchEvent(new Event("change"));
  }

  end(reason = "") {
    this.endedBecause = reason;
    sessionStorage.removeItem(TOKEN_KEY);
    this.dispatchEvent(new Event("change"));
  }
}

export const login = new Login();

/**
 * Sends a request. Resolves to a successful response, or throws an error that can be shown.
 * @param {string} method
 * @param {string} path Under /admin.
 * @param {object} [body]
 */
export async function send(method, path, body, token = login.token) {
  const response = await fetch(BASE + path, {
    method,
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch((cause) => {
    const doubt =
      method === "GET" ? "" : " Check whether the change was made before you repeat it.";
    throw new Error(`Anteroom did not answer.${doubt}`, { cause });
  });
  if (response.ok) return response;

  if (response.status === 401) {
    if (token === login.token) login.end("Your token is no longer accepted. Sign in again.");
    throw new Error("That token was not accepted.");
  }
  const { code, detail } = await response.json().catch(() => ({}));
  if (code === "forbidden") {
    throw new Error(
      method === "GET"
        ? "This token is for one event’s origin. Use ADMIN_TOKEN or READ_TOKEN."
        : "This token is read-only. Sign in with ADMIN_TOKEN to do this.",
    );
  }
  throw new Error(detail ?? `Anteroom answered with status ${response.status}.`);
}

/**
 * Like `send`, and resolves to the JSON of the answer.
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function call(method, path, body) {
  return (await send(method, path, body)).json();
}

/** @returns {Promise<Settings[]>} */
export async function listEvents() {
  return (await call("GET", "/events")).events;
}

/** @param {unknown} error */
export function explain(error) {
  return error instanceof Error ? error.message : String(error);
}
