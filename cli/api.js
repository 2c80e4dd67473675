// Calls to a deployment.

import { Fault } from "./fault.js";

/** @typedef {Record<string, any>} Json */
/** @typedef {{json?: Json, headers?: Record<string, string>}} CallOptions */

export const TIMEOUT_MS = 15_000;
const LOOPBACK = /^(127(\.\d+){3}|\[::1\]|(.+\.)?localhost)$/;

export class Api {
  #token;

  /**
   * @param {string} url
   * @param {string} token
   */
  constructor(url, token) {
    this.site = new URL(url).origin;
    this.base = `${this.site}/_anteroom/v1`;
    this.#token = token;
  }

  static fromEnvironment() {
    const url = process.env.ANTEROOM_URL?.trim() ?? "";
    const token = process.env.ANTEROOM_TOKEN?.trim() ?? "";
    if (!isWebUrl(url))
      throw new Fault("set ANTEROOM_URL to where Anteroom runs, such as https://shop.example.com");
    const { protocol, hostname } = new URL(url);
    if (protocol === "http:" && !LOOPBACK.test(hostname))
      throw new Fault("ANTEROOM_URL must start with https://, or the token would travel in clear");
    if (!/^[ -~]+$/.test(token))
      throw new Fault("set ANTEROOM_TOKEN to ADMIN_TOKEN or a named token, on one line");
    return new Api(url, token);
  }

  /**
   * @param {string} method
   * @param {string} path Under `/admin`.
   * @param {CallOptions} [options]
   */
  admin(method, path, { json, headers } = {}) {
    return this.call(method, `/admin${path}`, {
      json,
      headers: { Authorization: `Bearer ${this.#token}`, ...headers },
    });
  }

  /**
   * Throws unless Anteroom answers, and agrees.
   * @param {string} method
   * @param {string} path
   * @param {CallOptions} [options]
   * @returns {Promise<{json: Json, headers: Headers}>}
   */
  async call(method, path, { json, headers } = {}) {
    const body = json && JSON.stringify(json);
    const response = await send(this.base + path, {
      method,
      body,
      headers: { "Content-Type": "application/json", ...headers },
    });
    const answer = response.status === 204 ? {} : await jsonOf(response);
    if (response.ok && answer) return { json: answer, headers: response.headers };
    if (answer?.code && answer.detail) {
      const causes = String(answer.detail).split("\n");
      const lines = causes.map((cause) => `${cause} (${answer.code})`);
      const fault = new Fault(lines.join("\n"), answer.code);
      throw Object.assign(fault, { isRefusal: response.status < 500 });
    }
    const elsewhere = URL.parse(response.headers.get("Location") ?? "", this.site)?.origin;
    if (elsewhere && elsewhere !== this.site)
      throw new Fault(`${this.site} redirects to ${elsewhere}`);
    throw new Fault(`${this.site} answered ${response.status}, but not as Anteroom does`);
  }
}

/** @param {string} text */
export function isWebUrl(text) {
  return /^https?:$/.test(URL.parse(text)?.protocol ?? "");
}

/**
 * One request, which follows no redirect.
 * @param {string} url
 * @param {RequestInit} [init]
 */
export function send(url, init) {
  return fetch(url, { redirect: "manual", signal: AbortSignal.timeout(TIMEOUT_MS), ...init }).catch(
    (error) => {
      throw new Fault(
        `${new URL(url).origin} did not answer: ${error.cause?.message || error.message}`,
      );
    },
  );
}

/** @type {(response: Response) => Promise<any>} */
export const jsonOf = (response) => response.json().catch(() => null);
