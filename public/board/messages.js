/** Works out a board from the messages of its socket. */

/** @import { Board, Row } from "./types.js" */

/**
 * What one socket has said so far.
 * @typedef {object} SocketState
 * @property {number} revision The revision of its last message.
 * @property {Board} board
 */

/**
 * An update has only the fields of the board that changed.
 * @typedef {Partial<Board> & {
 *   type: string, revision: number, boardRevision: number, changes?: Row[], length?: number
 * }} SocketMessage
 */

/**
 * Returns the state after a message. `state` is not changed, so callers may keep earlier boards.
 * @param {SocketState | undefined} state
 * @param {SocketMessage} message
 * @returns {SocketState | undefined} Undefined if a message was missed: get a new snapshot.
 */
export function applyMessage(state, message) {
  const { type, revision, boardRevision, changes = [], length, ...fields } = message;
  if (type === "snapshot") {
    return { revision, board: /** @type {Board} */ ({ ...fields, revision: boardRevision }) };
  }
  if (type !== "update") return state;
  if (state?.revision !== revision - 1) return undefined;
  const top = state.board.top.slice(0, length);
  for (const row of changes) top[row.rank - 1] = row;
  return { revision, board: { ...state.board, ...fields, top, revision: boardRevision } };
}
