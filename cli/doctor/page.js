// Asks for a page of the site as a script would: with no cookie, and following no redirect. That takes no place in a queue.

import { send } from "../api.js";
import { Fault } from "../fault.js";
import { parseAnswer } from "../parse-answer.js";

/**
 * @typedef {object} Page
 * @property {string} url
 * @property {number} status
 * @property {boolean} ok
 * @property {Headers} headers
 * @property {string} text Its beginning, if it is long.
 * @property {import("../api.js").Json} [problem] The body, if it is a problem such as Anteroom sends.
 */

/** A guarded route may be a download, or a stream that never ends. */
const MAX_CHARACTERS = 500_000;
const MAX_READING_MS = 3000;

/**
 * @param {string} url
 * @param {string} [token]
 * @returns {Promise<Page>}
 */
export async function getPage(url, token) {
  const response = await send(url, { headers: token ? { "Anteroom-Token": token } : {} });
  const { status, ok, headers } = response;
  const text = await beginningOf(response);
  const isProblem = headers.get("Content-Type")?.startsWith("application/problem+json");
  return { url, status, ok, headers, text, problem: isProblem ? parseAnswer(text) : undefined };
}

/** @param {Response} response */
async function beginningOf({ body }) {
  const signal = AbortSignal.timeout(MAX_READING_MS);
  let text = "";
  try {
    for await (const part of body?.pipeThrough(new TextDecoderStream(), { signal }) ?? []) {
      if ((text += part).length > MAX_CHARACTERS) break;
    }
  } catch (error) {
    if (!signal.aborted) throw new Fault(`its answer broke off: ${Object(error).message}`);
  }
  return text;
}

/**
 * Whether the gate answered, and the request went no further.
 * @param {Page} page
 */
export const isFromGate = ({ problem }) =>
  ["admission_required", "ambiguous_path"].includes(problem?.code);
