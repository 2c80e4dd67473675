// Makes the requests that prepare a load, such as collecting real tickets and tokens.

import { once } from "node:events";
import { get } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

export const API = "/_anteroom/v1";
export const EVENT = "bench";
export const JOIN_PATH = `${API}/events/${EVENT}/join`;
export const STATUS_PATH = `${API}/events/${EVENT}/status`;
export const PAGE_PATH = "/shop/item";

/** What Chrome sends for a page of a shop that it has been to, with the usual analytics cookies. */
export const BROWSER_HEADERS = {
  "Sec-Ch-Ua": '"Chromium";v="142", "Google Chrome";v="142", "Not_A Brand";v="99"',
  "Sec-Ch-Ua-Mobile": "?0",
  "Sec-Ch-Ua-Platform": '"Windows"',
  "Upgrade-Insecure-Requests": "1",
  "User-Agent":
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/142.0.0.0 Safari/537.36",
  Accept:
    "text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,image/apng,*/*;q=0.8,application/signed-exchange;v=b3;q=0.7",
  "Sec-Fetch-Site": "none",
  "Sec-Fetch-Mode": "navigate",
  "Sec-Fetch-User": "?1",
  "Sec-Fetch-Dest": "document",
  "Accept-Encoding": "gzip, deflate, br, zstd",
  "Accept-Language": "en-GB,en;q=0.9,de;q=0.8",
  Cookie:
    "_ga=GA1.1.1234567890.1790000000; _fbp=fb.1.1790000000000.987654321; consent=necessary%2Cstatistics; session=9f8e7d6c5b4a39281706f5e4d3c2b1a0",
};

/** A token is tied to its holder's network, so every admitted visitor has this address. */
export const VISITOR = { "CF-Connecting-IP": "2001:db8::1" };

const POLL_EVERY_MS = 200;
const MOST_POLLS = 300;

/** Enough to fill batches, and within the usual limit of 1,024 open files. */
const AT_ONCE = 200;

const patience = () => AbortSignal.timeout(30_000);

/**
 * The JSON of an answer, which must be a success.
 * @param {string} url
 * @param {RequestInit} [init]
 * @returns {Promise<any>}
 */
export async function call(url, init) {
  const response = await fetch(url, { ...init, signal: patience() });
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
 * Makes a GET request with exactly these headers. `fetch` would replace `Host` and `Sec-Fetch-Mode`.
 * @param {{url: string}} server
 * @param {string} path
 * @param {Record<string, string>} headers
 */
export async function ask({ url }, path, headers) {
  /** @type {import("node:http").IncomingMessage[]} */
  const [response] = await once(get(url + path, { headers, signal: patience() }), "response");
  const setCookies = response.headers["set-cookie"] ?? [];
  return { status: response.statusCode, body: await text(response), setCookies };
}

/**
 * Returns the `Cookie` header that a browser sends after an answer's `Set-Cookie` headers.
 * @param {string[]} setCookies
 * @param {string} [before] The header that it sent until then.
 */
function cookieAfter(setCookies, before) {
  const lines = [...(before?.split("; ") ?? []), ...setCookies];
  const latest = new Map(lines.map((line) => [line.split("=")[0], line]));
  const kept = [...latest.values()].filter((line) => !/; max-age=0/i.test(line));
  return kept.map((line) => line.split(";")[0]).join("; ");
}

/**
 * Joins by loading a guarded page.
 * @param {{url: string}} server
 * @param {Record<string, string>} [moreHeaders]
 */
export async function loadPage(server, moreHeaders) {
  const headers = { ...BROWSER_HEADERS, ...moreHeaders };
  const { status, body, setCookies } = await ask(server, PAGE_PATH, headers);
  if (setCookies.length === 0) throw new Error(`no cookie: ${status}`);
  return { html: body, cookie: cookieAfter(setCookies) };
}

/**
 * Polls as the waiting page does until the visitor is admitted, and returns their cookies.
 * @param {{url: string}} server
 * @param {string} cookie
 */
export async function untilAdmitted(server, cookie) {
  for (let polls = 0; polls < MOST_POLLS; polls++) {
    const headers = { ...VISITOR, Cookie: cookie };
    const { body, setCookies } = await ask(server, STATUS_PATH, headers);
    cookie = cookieAfter(setCookies, cookie);
    const { status } = JSON.parse(body);
    if (status === "ADMITTED") return cookie;
    if (status !== "QUEUED") throw new Error(`a visitor got no token: ${body}`);
    await sleep(POLL_EVERY_MS);
  }
  throw new Error("a visitor was never admitted");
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
 * @param {(nth: number) => Promise<T>} task
 */
export async function repeat(count, task) {
  /** @type {T[]} */
  const results = [];
  let started = 0;
  const lane = async () => {
    while (started < count) results.push(await task(started++));
  };
  await Promise.all(Array.from({ length: AT_ONCE }, lane));
  return results;
}
