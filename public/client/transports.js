/**
 * Three ways to hold a connection open and receive standings over it.
 * See docs/reference/transports.md.
 */

/** @import { Standing } from "./standing.js" */

/**
 * Where to connect, and as whom.
 * @typedef {object} Endpoint
 * @property {string} url The event's URL.
 * @property {string | undefined} ticket Only in header mode.
 * @property {(route: string, signal: AbortSignal) => Promise<Response>} get Sends the ticket too.
 */

/**
 * @typedef {object} Listener
 * @property {number} revision The revision of the standing that the visitor already has.
 * @property {(standing?: Standing) => void} onMessage Takes a standing, or nothing for a heartbeat.
 * @property {AbortSignal} signal Closes the connection.
 */

/**
 * Opens a connection. Its promise resolves or rejects when the connection has ended.
 * @typedef {(endpoint: Endpoint, listener: Listener) => Promise<unknown>} Transport
 */

/** How long a long poll waits. Many proxies cut an idle request after 30 s. */
const LONG_POLL_MS = 20_000;

/** @type {Transport} */
export function socket({ url, ticket }, { onMessage, signal }) {
  return new Promise((resolve, reject) => {
    const protocols = ticket ? ["anteroom", ticket] : [];
    const connection = new WebSocket(`${url.replace(/^http/, "ws")}/socket`, protocols);
    connection.onmessage = ({ data }) => {
      try {
        onMessage(parseStanding(data));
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
export async function stream({ get }, { onMessage, signal }) {
  const { ok, body } = await get("stream", signal);
  if (!ok || !body) return;
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      if (line.startsWith("data:")) onMessage(parseStanding(line.slice("data:".length)));
      else if (line.startsWith(":")) onMessage();
    }
  }
}

/** @type {Transport} */
export async function longPoll({ get }, { revision, onMessage, signal }) {
  while (!signal.aborted) {
    const response = await get(`status?cursor=${revision}&waitMs=${LONG_POLL_MS}`, signal);
    if (!response.ok) return;
    const standing = parseStanding(await response.text());
    if (standing.held === false) return;
    revision = Math.max(revision, standing.revision);
    onMessage(standing);
    await new Promise((resolve) => setTimeout(resolve, standing.nextPollMs));
    // Report a heartbeat, so that a pause which the server asked for does not count as silence.
    onMessage();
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
