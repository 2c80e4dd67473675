/** Holds one socket to a board, until it closes, falls silent or skips a message. */

import { applyMessage } from "./messages.js";

/** @import { Board } from "./types.js" */
/** @import { SocketState } from "./messages.js" */

/** Ping after this much silence. Many proxies cut an idle connection after 30 s. */
const PING_AFTER_MS = 20_000;
/** How long a snapshot or a pong may take. */
const ANSWER_MS = 5_000;

/**
 * Passes on each board that the socket sends. Resolves when it ends, or on `signal`.
 * @param {string} url
 * @param {string | undefined} invite Goes as a subprotocol, since URLs end up in logs.
 * @param {(board: Board) => void} onBoard
 * @param {AbortSignal} signal
 * @returns {Promise<boolean>} Whether it got as far as a snapshot.
 */
export async function listen(url, invite, onBoard, signal) {
  const socket = open(url, invite);
  if (!socket) return false;
  /** @type {SocketState | undefined} */
  let state;

  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(watchdog);
      signal.removeEventListener("abort", end);
      socket.onmessage = socket.onclose = socket.onerror = null;
      socket.close();
      resolve(state !== undefined);
    };
    const ping = () => {
      socket.send("ping");
      watchdog = setTimeout(end, ANSWER_MS);
    };
    let watchdog = setTimeout(end, ANSWER_MS);

    socket.onmessage = ({ data }) => {
      clearTimeout(watchdog);
      watchdog = setTimeout(ping, PING_AFTER_MS);
      const next = data === "pong" ? state : read(state, data);
      if (!next) return end();
      if (next === state) return;
      state = next;
      onBoard(state.board);
    };
    socket.onclose = socket.onerror = end;
    signal.addEventListener("abort", end);
  });
}

/**
 * Opens a socket, or returns undefined if the invite is malformed or the browser forbids sockets.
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
 * Applies one message. One that cannot be parsed counts as missed.
 * @param {SocketState | undefined} state
 * @param {string} text
 */
function read(state, text) {
  try {
    return applyMessage(state, JSON.parse(text));
  } catch {
    return undefined;
  }
}
