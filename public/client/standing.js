/** The type of the answer to a join or a poll. */

/**
 * Where a visitor stands. The server may add fields and statuses.
 * @typedef {object} Standing
 * @property {string} status `SCHEDULED`, `PREQUEUE`, `QUEUED`, `ADMITTED`, `EXPIRED` or `CLOSED`.
 * @property {number} revision Of two standings, the one with the higher revision is newer.
 * @property {string} serverTime
 * @property {number} [position] 1 is next.
 * @property {number | null} [etaMs] Null when unknown.
 * @property {number} [nextPollMs]
 * @property {number} [checkAgainMs] When to ask again, if what has ended the wait may be undone.
 * @property {boolean} [paused]
 * @property {boolean} [off] The event is switched off, and the gate forwards everyone.
 * @property {boolean} [finished] The event no longer guards its routes. Another may.
 * @property {string} [reason] Why the ticket expired or the event closed.
 * @property {string} [message] Plain text from the operator.
 * @property {number} [stock] Items left.
 * @property {string} [preQueueAt] When joins start. This and the next two are absent once past.
 * @property {string} [drawAt]
 * @property {string} [opensAt]
 * @property {number} [number] The ticket's entry in a draw.
 * @property {number} [place] The place that the draw gave that entry.
 * @property {boolean} [afterDraw] The visitor joined too late for the draw.
 * @property {boolean} [ranked] Members' places follow their rank on a board.
 * @property {number} [rank] In a ranked event, the rank with which this member queues.
 * @property {string} [lostRank] Why a member on the board queues without their rank: `late` or `used`.
 * @property {boolean} [codeRequired] It is too early to join, and a join will need an access code.
 * @property {boolean} [guest] In a ranked event, the visitor has not signed in.
 * @property {boolean} [held] False if a long poll could not be held open.
 * @property {boolean} [notify] The event sends reminders, so `notify` may be offered.
 * @property {string} [reference] What the visitor reads out to support. It is no credential.
 * @property {string} [ticket]
 * @property {string} [token]
 * @property {string} [expiresAt] When the token expires.
 */

export {};
