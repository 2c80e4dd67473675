/** Calls the admin API with the operator's token, which lasts as long as the tab, or their sign-in through Access. */

import * as vault from "./vault.js";

const BASE = "/_anteroom/v1/admin";

/** The limit on a request. It is longer than the Worker's own, whose error says more. */
const TIMEOUT_MS = 15_000;
const FILE_TIMEOUT_MS = 10 * 60_000;

const SIGNED_OUT = "You were signed out, so that was not done. Try again.";

/** Each may do all that those before it may. */
const ROLES = /** @type {const} */ (["reader", "support", "operator", "admin"]);

/**
 * @typedef {Record<string, any>} Settings An event, a pool or a board as the API shows it, or a patch to one.
 * @typedef {typeof ROLES[number]} Role
 * @typedef {{name: string, role: Role, events?: string[], routes?: string[], expiresAt?: string}} Grant
 * @typedef {Grant & {version: string, jurisdiction?: string, access?: {signedIn: boolean}}} Me
 */

/** A refusal, with the API's `code` and each of its faults. */
export class Refusal extends Error {
  /** @param {{code?: string, detail?: string, errors?: string[], status?: number}} problem */
  constructor({ code, detail, errors, status }) {
    super(detail ?? errors?.[0] ?? `Anteroom answered with status ${status}.`);
    this.code = code;
    this.faults = errors ?? [this.message];
  }
}

/** The operator's sign-in. Fires `change` on signing in or out. */
class Login extends EventTarget {
  /** Why the operator is not signed in, unless they chose that. */
  endedBecause = "";
  /** @type {Me | undefined} */
  grant;
  /** @type {string | undefined} */
  token;
  /** Whether Cloudflare Access has signed them in on this page, though that may have expired since. */
  usesAccess = false;
  /** @type {Promise<void> | undefined} */
  #recalled;

  /** @param {string} [token] Kept only if the API accepts it. Without one, it asks who Access has signed in. */
  async start(token) {
    this.grant = await call("GET", "/me", undefined, { token }).catch((error) => {
      if (error.code !== "forbidden" || !token) throw error;
      throw new Error("That secret is for a shop’s server. Ask an admin for a token of your own.");
    });
    if (token) await vault.keep(token);
    this.token = token;
    this.dispatchEvent(new Event("change"));
  }

  /** After a reload, finds the tab's token or sign-in, and what that may do. */
  async resume() {
    await (this.#recalled ??= this.#recall());
    if (this.token) this.grant ??= await call("GET", "/me");
  }

  async #recall() {
    await vault.leaveShopsWorker();
    this.token = await vault.recall();
    if (this.token) return;
    this.grant = await call("GET", "/me").catch((error) => {
      // With no sign-in at all, that is only a reason to ask for a token.
      if (error.code === "forbidden" || /Access/.test(error.message))
        this.endedBecause = error.message;
    });
    this.usesAccess = Boolean(this.grant);
  }

  end(reason = "") {
    this.endedBecause = reason;
    this.grant = undefined;
    this.token = undefined;
    vault.forget();
    this.dispatchEvent(new Event("change"));
  }

  /** @param {Role} least */
  is(least) {
    return this.grant !== undefined && ROLES.indexOf(this.grant.role) >= ROLES.indexOf(least);
  }

  /** Whether they are limited to some events, and so see no pool or board. */
  get isLimited() {
    return this.grant?.events !== undefined;
  }
}

export const login = new Login();

/**
 * Sends a request. Resolves to a successful response, or throws an error that can be shown.
 * @param {string} method
 * @param {string} path Under /admin.
 * @param {object} [body] Sent as JSON, unless it is a file.
 * @param {{token?: string, headers?: Record<string, string>}} [options]
 */
export async function send(method, path, body, { token = login.token, headers } = {}) {
  if (!login.grant && path !== "/me") throw new Error(SIGNED_OUT);
  const isFile = body instanceof Blob || headers?.Accept === "text/csv";
  const response = await fetch(BASE + path, {
    method,
    headers: {
      ...(token && { Authorization: `Bearer ${token}` }),
      "Content-Type": "application/json",
      // Once its sign-in has expired, Access answers this with a 401, and not with its own page.
      "X-Requested-With": "XMLHttpRequest",
      ...headers,
    },
    redirect: "manual",
    body: body instanceof Blob ? body : JSON.stringify(body),
    signal: AbortSignal.timeout(isFile ? FILE_TIMEOUT_MS : TIMEOUT_MS),
  }).catch((cause) => {
    const doubt =
      method === "GET" ? "" : " Check whether the change was made before you repeat it.";
    throw new Error(`Anteroom did not answer.${doubt}`, { cause });
  });
  if (response.ok) return response;

  const problem = { ...(await response.json().catch(() => ({}))), status: response.status };
  if (response.status !== 401 && response.type !== "opaqueredirect") throw new Refusal(problem);
  if (token === login.token && (login.grant || token)) {
    login.end(
      token ? "Your token is no longer accepted. Sign in again." : "Your sign-in has expired.",
    );
    throw new Error(SIGNED_OUT);
  }
  throw token ? new Error("That token was not accepted.") : new Refusal(problem);
}

/**
 * Like `send`, and resolves to the JSON of the answer.
 * @param {Parameters<typeof send>} request
 * @returns {Promise<any>}
 */
export async function call(...request) {
  return (await send(...request)).json();
}

/**
 * In the order that people expect, with "Night 2" before "Night 10".
 * @param {"events" | "pools" | "boards"} kind
 * @returns {Promise<Settings[]>}
 */
export async function list(kind) {
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  /** @type {Settings[]} */
  const all = (await call("GET", `/${kind}`))[kind];
  return all.sort((a, b) => compare(a.title || a.id, b.title || b.id));
}

/** @param {unknown} error */
export function explain(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {unknown} error Whether it says that there is no such event, pool or board. */
export function isGone(error) {
  return error instanceof Refusal && /^unknown_(event|pool|board)$/.test(String(error.code));
}
