// Saturates a server with wrk: each connection asks again as soon as it has an answer.

import { generate, scriptFile } from "./generator.js";
import { cpuSeconds } from "./machine.js";

/**
 * @typedef {object} Load
 * @property {{url: string, pid: number}} server
 * @property {"GET" | "POST"} method
 * @property {string} path
 * @property {number} connections
 * @property {Record<string, string>} [headers] For every request.
 * @property {number} [status] Of a success, if that is not 200.
 * @property {string[]} [cookies] Requests take one each, in rotation.
 * @property {string[][]} [runs] Cookies for each run of a comparison, which sends each of them once.
 * @property {string[]} [addresses] In rotation too, as the visitor's address that Cloudflare would give.
 * @property {string[]} [bodies] Likewise, in place of cookies.
 * @property {string} [token] The bearer token that goes with the bodies.
 */

/**
 * @typedef {object} Run
 * @property {number} setCookies Answers that set a cookie.
 * @property {number} succeeded Answers with the status of a success.
 * @property {number} failed Other answers, socket errors and timeouts.
 * @property {number} rate Successes a second.
 * @property {number} busy The share of its core that the server used.
 * @property {number} cpuMicroseconds The server's, for each success.
 */

/** Ends a run to a number of requests if the server stops answering. */
const LONGEST_SECONDS = 300;

/**
 * @param {Load} load
 * @param {{seconds?: number, requests?: number}} until
 * @returns {Promise<Run>}
 */
export async function wrk(load, { seconds = LONGEST_SECONDS, requests = 0 }) {
  const { server, method, path, connections, cookies = [], bodies = [], token } = load;
  const { headers = {}, addresses = [], status = 200 } = load;
  const options = [
    "-t1",
    `-c${connections}`,
    `-d${seconds}`,
    "--timeout=10",
    ...Object.entries(headers).flatMap((it) => ["-H", it.join(": ")]),
  ];
  const script = [
    "-s",
    scriptFile("load.lua"),
    server.url + path,
    "--",
    method,
    `${requests}`,
    `${status}`,
  ];
  const variants = [
    ...cookies.map((cookie) => `Cookie: ${cookie}`),
    ...addresses.map((address) => `CF-Connecting-IP: ${address}`),
    ...bodies.map((body) => `Authorization: Bearer ${token}\t${body}`),
  ];

  const cpuBefore = cpuSeconds(server.pid);
  const [{ succeeded, failed, setCookies, elapsed }] = await generate(
    "wrk",
    [...options, ...script],
    variants.join("\n"),
  );
  const cpu = cpuSeconds(server.pid) - cpuBefore;
  return {
    succeeded,
    failed,
    setCookies,
    rate: succeeded / elapsed,
    busy: cpu / elapsed,
    cpuMicroseconds: (1e6 * cpu) / succeeded,
  };
}
