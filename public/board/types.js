/** The types of what a viewer sees of a board. */

/**
 * @typedef {object} Row
 * @property {number} rank 1 is best.
 * @property {string | null} name Plain text, which the member may have chosen.
 * @property {number} score
 */

/**
 * A board as one viewer sees it. The server may add fields.
 * @typedef {object} Board
 * @property {number} revision The revision of the last write that it includes.
 * @property {string | null} title
 * @property {string | null} endsAt
 * @property {boolean} ended
 * @property {Row[]} top Best first.
 * @property {Row | null} [me] Only with an invite. Null if its member is not on the board.
 */

export {};
