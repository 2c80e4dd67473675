/** Works out a board from the messages of its socket. */

/** @import { Board, Row } from "./types.js" */

/**
 * What one socket has said so far.
 * @typedef {object} Feed
 * @property {number} revision Of its last message.
 * @property {Board} board
 */

/**
 * An update has only the fields of the board that changed.
 * @typedef {Partial<Board> & {
 *   type: string, revision: number, boardRevision: number, changes?: Row[], length?: number
 * }} Message
 */

/**
 * Leaves `feed` as it is, so a caller may keep any board that it was given.
 * @param {Feed | undefined} feed
 * @param {Message} message
 * @returns {Feed | undefined} Nothing if a message was missed, and only a new snapshot will do.
 */
export function applyMessage(feed, message) {
  const { type, revision, boardRevision, changes = [], length, ...fields } = message;
  if (type === "snapshot") {
    return { revision, board: /** @type {Board} */ ({ ...fields, revision: boardRevision }) };
  }
  if (type !== "update") return feed;
  if (feed?.revision !== revision - 1) return undefined;
  const top = feed.board.top.slice(0, length);
  for (const row of changes) top[row.rank - 1] = row;
  return { revision, board: { ...feed.board, ...fields, top, revision: boardRevision } };
}
