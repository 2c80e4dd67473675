// Makes the requests that prepare a load, such as collecting real tickets and tokens.

import { setTimeout as sleep } from "node:timers/promises";

export const API = "/_anteroom/v1";
export const EVENT = "bench";
export const JOIN_PATH = `${API}/events/${EVENT}/join`;
export const STATUS_PATH = `${API}/events/${EVENT}/status`;

/** Enough to fill batches, and within the usual limit of 1,024 open files. */
const AT_ONCE = 200;

/**
 * The JSON of an answer, which must be a success.
 * @param {string} url
 * @param {RequestInit} [init]
 * @returns {Promise<any>}
 */
export async function call(url, init) {
  const response = await fetch(url, { ...init, signal: AbortSignal.timeout(30_000) });
  if (!response.ok) throw new Error(`${url}: ${response.status} ${await response.text()}`);
  return response.json();
}

/**
 * @param {{url: string}} server
 * @returns {Promise<string>}
 */
export async function getTicket({ url }) {
  return (await call(url + JOIN_PATH, { method: "POST" })).ticket;
}

/**
 * Joins, and polls until admitted.
 * @param {{url: string}} server
 * @returns {Promise<string>}
 */
export async function getToken(server) {
  const headers = { "Anteroom-Ticket": await getTicket(server) };
  for (;;) {
    const { status, token, nextPollMs } = await call(server.url + STATUS_PATH, { headers });
    if (status === "ADMITTED") return token;
    if (status !== "QUEUED") throw new Error(`a visitor was ${status} before getting a token`);
    await sleep(nextPollMs);
  }
}

/**
 * Does a task `count` times, many at once.
 * @template T
 * @param {number} count
 * @param {() => Promise<T>} task
 */
export async function repeat(count, task) {
  /** @type {T[]} */
  const results = [];
  let started = 0;
  const lane = async () => {
    while (started++ < count) results.push(await task());
  };
  await Promise.all(Array.from({ length: AT_ONCE }, lane));
  return results;
}
