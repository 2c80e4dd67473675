// Saturates a server with wrk: each connection asks again as soon as it has an answer.

import { generate, scriptFile } from "./generator.js";
import { cpuSeconds } from "./machine.js";

/**
 * @typedef {object} Load
 * @property {import("./servers.js").Runtime} server
 * @property {"GET" | "POST"} method
 * @property {string} path
 * @property {number} connections
 * @property {string[]} [cookies] Requests take one each, in rotation.
 * @property {string[]} [bodies] Likewise, in place of cookies.
 * @property {string} [token] The bearer token that goes with the bodies.
 */

/**
 * @typedef {object} Run
 * @property {number} succeeded Answers with a 2xx status.
 * @property {number} failed Other answers, socket errors and timeouts.
 * @property {number} rate Successes a second.
 * @property {number} busy The share of its core that the server used.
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
  const options = ["-t1", `-c${connections}`, `-d${seconds}`, "--timeout=10"];
  const script = ["-s", scriptFile("load.lua"), server.url + path, "--", method, `${requests}`];
  const variants = [
    ...cookies.map((cookie) => `Cookie: ${cookie}`),
    ...bodies.map((body) => `Authorization: Bearer ${token}\t${body}`),
  ];

  const cpuBefore = cpuSeconds(server.pid);
  const [{ succeeded, failed, elapsed }] = await generate(
    "wrk",
    [...options, ...script],
    variants.join("\n"),
  );
  const busy = (cpuSeconds(server.pid) - cpuBefore) / elapsed;
  return { succeeded, failed, rate: succeeded / elapsed, busy };
}
