// Sends a crowd's requests from this machine, and measures them.

import { request as http, Agent as HttpAgent } from "node:http";
import { request as https, Agent as HttpsAgent } from "node:https";
import { text } from "node:stream/consumers";
import manifest from "../../package.json" with { type: "json" };
import { parseAnswer } from "../parse-answer.js";
import { REQUEST_TIMEOUT_MS, ROUTES, isGood } from "./visitor.js";

/** @import { Listen, Reply, Route, World } from "./visitor.js" */

/** @typedef {{kind: Route | "socket", sentAt: number, ms: number, failure?: string}} Exchange */

const USER_AGENT = `anteroom-load/${manifest.version}`;

/** Idle connections are closed before any server would, so that no request races with a close. */
const IDLE_MS = 2000;
/** The page gives up on a socket that has been silent for this long. */
const SILENCE_MS = 25_000;
/** A visitor who wakes this long after their time shows that this machine is not keeping up. */
const LATE_MS = 250;

/** @implements {World} */
export class Sender {
  /** @type {Exchange[]} */
  exchanges = [];
  /** Going through the exchanges each second, for the progress bar, would make visitors late in a long run. */
  failed = 0;
  wakeUps = { all: 0, late: 0, longestMs: 0 };
  #url;
  #stopped;
  #request;
  #agent;
  #startedAt = performance.now();

  /**
   * @param {string} url The event's.
   * @param {AbortSignal} stopped Nothing is sent once it has aborted.
   */
  constructor(url, stopped) {
    const [request, Agent] = url.startsWith("https:") ? [https, HttpsAgent] : [http, HttpAgent];
    this.#url = url;
    this.#stopped = stopped;
    this.#request = request;
    // No request waits for a free connection, since no browser waits for another's.
    this.#agent = new Agent({ keepAlive: true, maxFreeSockets: Infinity, timeout: IDLE_MS });
  }

  now() {
    return performance.now() - this.#startedAt;
  }

  /** @param {number} time */
  async sleepUntil(time) {
    if (time <= this.now()) return;
    // A timer may fire a little early.
    while (time > this.now()) await new Promise((wake) => setTimeout(wake, time - this.now() + 1));
    const lateMs = this.now() - time;
    this.wakeUps.all += 1;
    this.wakeUps.late += Number(lateMs > LATE_MS);
    this.wakeUps.longestMs = Math.max(this.wakeUps.longestMs, lateMs);
  }

  /**
   * @param {Route} route
   * @param {string} credential
   * @returns {Promise<Reply>}
   */
  async ask(route, credential) {
    if (this.#stopped.aborted) return { status: 0 };
    const sentAt = this.now();
    try {
      const reply = await this.#send(route, credential);
      const cause = `${reply.status} ${reply.json?.code ?? "from something other than Anteroom"}`;
      this.#note(route, sentAt, isGood(route, reply) ? undefined : cause);
      return reply;
    } catch (error) {
      const { code, message } = /** @type {NodeJS.ErrnoException} */ (error);
      this.#note(route, sentAt, code ?? message);
      return { status: 0 };
    }
  }

  /**
   * @param {Route} route
   * @param {string} credential
   * @returns {Promise<Reply>}
   */
  #send(route, credential) {
    const [method, header] = ROUTES[route];
    const headers = { "User-Agent": USER_AGENT, ...(credential && { [header]: credential }) };
    const request = this.#request(`${this.#url}/${route}`, { method, headers, agent: this.#agent });
    /** @type {NodeJS.Timeout} */
    let timeout;
    return new Promise((resolve, reject) => {
      timeout = setTimeout(() => {
        reject(new Error(`no answer in ${REQUEST_TIMEOUT_MS / 1000} s`));
        request.destroy();
      }, REQUEST_TIMEOUT_MS);
      request.on("response", (response) => {
        const retryAfterMs = Number(response.headers["retry-after"]) * 1000 || undefined;
        const status = response.statusCode;
        text(response).then(
          (body) => resolve({ status, json: parseAnswer(body), retryAfterMs }),
          reject,
        );
      });
      request.on("error", reject).end();
    }).finally(() => clearTimeout(timeout));
  }

  /** @type {Listen} */
  listen(ticket, { openBy, until }, onStanding) {
    if (this.#stopped.aborted || until <= this.now()) return Promise.resolve("done");
    const sentAt = this.now();
    const socket = new WebSocket(`${this.#url.replace(/^http/, "ws")}/socket`, {
      protocols: ["anteroom", ticket],
      headers: { "User-Agent": USER_AGENT },
    });
    let hasHeard = false;
    /** @type {NodeJS.Timeout} */
    let timer;
    return new Promise((resolve) => {
      /** @param {string} [failure] */
      const end = (failure) => {
        clearTimeout(timer);
        socket.onmessage = socket.onclose = socket.onerror = null;
        socket.close();
        if (failure && !hasHeard) this.#note("socket", sentAt, failure);
        resolve(!failure ? "done" : hasHeard ? "dropped" : "refused");
      };
      /** @param {number} time */
      const expectBy = (time) => {
        clearTimeout(timer);
        const failure = time < until ? "a socket that did not open in time" : undefined;
        timer = setTimeout(() => end(failure), Math.min(time, until) - this.now() + 2);
      };
      expectBy(openBy);
      socket.onclose = socket.onerror = () => end("a socket that was refused");
      socket.onmessage = ({ data }) => {
        const standing = parseAnswer(data);
        if (typeof standing?.status !== "string") return end("a socket that sent no standing");
        if (!hasHeard) this.#note("socket", sentAt);
        hasHeard = true;
        if (onStanding(standing)) expectBy(this.now() + SILENCE_MS);
        else end();
      };
    });
  }

  close() {
    this.#agent.destroy();
  }

  /**
   * @param {Exchange["kind"]} kind
   * @param {number} sentAt
   * @param {string} [failure]
   */
  #note(kind, sentAt, failure) {
    if (failure) this.failed += 1;
    this.exchanges.push({ kind, sentAt, ms: this.now() - sentAt, failure });
  }
}
