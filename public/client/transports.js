/** Three ways to hold a connection open and hear standings over it. See docs/transports.md. */

/** @import { Standing } from "./standing.js" */

/**
 * Where to connect, and as whom.
 * @typedef {object} Line
 * @property {string} url The event's.
 * @property {string | undefined} ticket Only in header mode.
 * @property {(route: string, signal: AbortSignal) => Promise<Response>} get With the ticket.
 */

/**
 * @typedef {object} Listener
 * @property {number} revision Of the standing that the visitor already has.
 * @property {(standing?: Standing) => void} hear Takes a standing, or nothing for a heartbeat.
 * @property {AbortSignal} signal Hangs up.
 */

/**
 * Settles, either way, when the connection has ended.
 * @typedef {(line: Line, listener: Listener) => Promise<unknown>} Transport
 */

/** Under the 30 s after which many proxies cut an idle request. */
const LONG_POLL_MS = 20_000;

/** @type {Transport} */
export function socket({ url, ticket }, { hear, signal }) {
  return new Promise((resolve, reject) => {
    const protocols = ticket ? ["anteroom", ticket] : [];
    const connection = new WebSocket(`${url.replace(/^http/, "ws")}/socket`, protocols);
    connection.onmessage = ({ data }) => {
      try {
        hear(parseStanding(data));
      } catch (error) {
        reject(error);
      }
    };
    connection.onclose = connection.onerror = resolve;
    signal.addEventListener("abort", () => connection.close());
  });
}

/**
 * Reads with `fetch`, as an `EventSource` can neither send the ticket's header nor see heartbeats.
 * @type {Transport}
 */
export async function stream({ get }, { hear, signal }) {
  const { ok, body } = await get("stream", signal);
  if (!ok || !body) return;
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      if (line.startsWith("data:")) hear(parseStanding(line.slice("data:".length)));
      else if (line.startsWith(":")) hear();
    }
  }
}

/** @type {Transport} */
export async function longPoll({ get }, { revision, hear, signal }) {
  while (!signal.aborted) {
    const response = await get(`status?cursor=${revision}&waitMs=${LONG_POLL_MS}`, signal);
    if (!response.ok) return;
    const standing = parseStanding(await response.text());
    if (standing.held === false) return;
    revision = Math.max(revision, standing.revision);
    hear(standing);
    await new Promise((resolve) => setTimeout(resolve, standing.nextPollMs));
    // The pause was the server's idea, so it does not count as silence.
    hear();
  }
}

/**
 * @param {string} text
 * @returns {Standing}
 */
function parseStanding(text) {
  const standing = JSON.parse(text);
  if (typeof standing?.status !== "string") throw new TypeError("The message is not a standing");
  return standing;
}
