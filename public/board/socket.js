/** Holds one socket to a board for as long as it can be trusted. */

import { applyMessage } from "./messages.js";

/** @import { Board } from "./types.js" */
/** @import { Feed } from "./messages.js" */

/** Under the 30 s after which many proxies cut an idle connection. */
const PING_AFTER_MS = 20_000;
/** How long a snapshot or a pong may take. */
const ANSWER_MS = 5_000;

/**
 * Settles when the socket has closed, fallen silent or skipped a message, or on `signal`.
 * @param {string} url
 * @param {string | undefined} invite Goes as a subprotocol, since URLs end up in logs.
 * @param {(board: Board) => void} onBoard
 * @param {AbortSignal} signal
 * @returns {Promise<boolean>} Whether it got as far as a snapshot.
 */
export async function listen(url, invite, onBoard, signal) {
  const socket = open(url, invite);
  if (!socket) return false;
  /** @type {Feed | undefined} */
  let feed;

  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(watchdog);
      signal.removeEventListener("abort", end);
      socket.onmessage = socket.onclose = socket.onerror = null;
      socket.close();
      resolve(feed !== undefined);
    };
    const ping = () => {
      socket.send("ping");
      watchdog = setTimeout(end, ANSWER_MS);
    };
    let watchdog = setTimeout(end, ANSWER_MS);

    socket.onmessage = ({ data }) => {
      clearTimeout(watchdog);
      watchdog = setTimeout(ping, PING_AFTER_MS);
      const next = data === "pong" ? feed : read(feed, data);
      if (!next) return end();
      if (next === feed) return;
      feed = next;
      onBoard(feed.board);
    };
    socket.onclose = socket.onerror = end;
    signal.addEventListener("abort", end);
  });
}

/**
 * The constructor throws at a malformed invite, and in some browsers where sockets are forbidden.
 * @param {string} url
 * @param {string | undefined} invite
 */
function open(url, invite) {
  try {
    return new WebSocket(url, invite ? ["anteroom", invite] : []);
  } catch {
    return undefined;
  }
}

/**
 * A message that cannot be read is as good as missed.
 * @param {Feed | undefined} feed
 * @param {string} text
 */
function read(feed, text) {
  try {
    return applyMessage(feed, JSON.parse(text));
  } catch {
    return undefined;
  }
}
