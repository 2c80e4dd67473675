// One visitor, who behaves as the waiting page does and notes what they see. This runs in Node and in k6.
//
// Nobody outside knows just when the Room did something. So each time that is noted is a bound that the network's delay
// cannot make untrue: a thing happened after its request was sent, and before its answer came.

import { retryDelayMs } from "../../public/shared/backoff.js";
import { isNear } from "../../public/shared/near.js";
import { SHORTEST_POLL_MS, TURN_MS, intentionsOf, meanStayMs } from "./plan.js";

/** @import { Standing } from "../../public/client/standing.js" */
/** @import { Plan } from "./plan.js" */

/** @typedef {keyof typeof ROUTES} Route */

/**
 * @typedef {object} Reply
 * @property {number} status It is 0 if nothing answered.
 * @property {any} [json]
 * @property {number} [retryAfterMs]
 */

/**
 * What a visitor needs from the program that plays them. Times are in milliseconds from the start of the run.
 * @typedef {object} World
 * @property {() => number} now
 * @property {(time: number) => Promise<unknown>} sleepUntil
 * @property {(route: Route, credential: string) => Promise<Reply>} ask
 * @property {Listen} [listen] Without it, the visitor only polls.
 */

/**
 * Holds a socket until a time, or until `onStanding` returns false.
 * @callback Listen
 * @param {string} ticket
 * @param {{openBy: number, until: number}} times
 * @param {(standing: Standing) => boolean} onStanding
 * @returns {Promise<"done" | "refused" | "dropped">}
 */

/** @typedef {{after: number, before: number}} Bounds */

/**
 * What one visitor saw.
 * @typedef {object} Visit
 * @property {Bounds} [joined]
 * @property {number} place
 * @property {number} [waitEndedAt]
 * @property {boolean} [gaveUp]
 * @property {number} [waitedAt] When they were last told to wait, having always asked on time.
 * @property {number} [noSlotAtRevision] The last revision at which such a visitor surely had no slot.
 * @property {number} [cameLateAt] When they last asked so late that the Room may have passed them over.
 * @property {Bounds & {revision: number}} [admitted]
 * @property {number} [insideUntil]
 * @property {string} [loss] How they lost their place, if they did.
 */

/** Each route's method, and the header for its credential. */
export const ROUTES = {
  join: ["POST", "Anteroom-Ticket"],
  status: ["GET", "Anteroom-Ticket"],
  leave: ["POST", "Anteroom-Token"],
};

/** The page gives up on a request after this long. */
export const REQUEST_TIMEOUT_MS = 10_000;

/** The Room keeps the order for a visitor whose poll reaches it at most this late. */
const GRACE_MS = 2500;

/** @param {Standing} standing */
const isFinal = ({ status }) => ["ADMITTED", "EXPIRED", "CLOSED"].includes(status);

/**
 * Says whether a reply is what its route should give.
 * @type {(route: Route, reply: Reply) => boolean}
 */
export const isGood = (route, { status, json }) =>
  route === "leave" ? status === 204 : status === 200 && typeof json?.status === "string";

export class Visitor {
  /** @type {Visit} */
  seen = { place: NaN };
  #plan;
  #world;
  #intentions;
  #ticket = "";
  /** @type {Standing | undefined} */
  #latest;
  /** The Room has to hear from this visitor by then. There is no such time while a socket is open. */
  #dueBy = Infinity;
  /** When they last had no session. */
  #outsideAt = 0;
  /** This machine's time is at least the server's plus this. */
  #clockOffset = 0;
  #mayUseSocket = true;

  /**
   * @param {Plan} plan
   * @param {World} world
   * @param {number} nth
   */
  constructor(plan, world, nth) {
    this.#plan = plan;
    this.#world = world;
    this.#intentions = intentionsOf(plan, nth);
  }

  async play() {
    const { arrivesAt, givesUpAt } = this.#intentions;
    await this.#world.sleepUntil(arrivesAt);
    this.#outsideAt = this.#world.now();
    const last = await this.#wait();
    this.seen.waitEndedAt = this.#world.now();
    if (last?.status === "ADMITTED") await this.#stay(last);
    else this.seen.gaveUp = this.#world.now() >= givesUpAt;
    return this.seen;
  }

  /**
   * Joins, and waits. Resolves to the standing that ends the wait, if one does.
   * @returns {Promise<Standing | undefined>}
   */
  async #wait() {
    const world = this.#world;
    const leavesAt = Math.min(this.#intentions.givesUpAt, this.#intentions.endsAt);
    let failingSince;
    do {
      const isReload = world.now() >= this.#intentions.reloadsAt;
      if (isReload) this.#intentions.reloadsAt = Infinity;
      const until = Math.min(leavesAt, this.#intentions.reloadsAt);
      const route = isReload || !this.#ticket ? "join" : "status";
      const sentAt = world.now();
      const reply = await world.ask(route, this.#ticket);

      if (isGood(route, reply)) {
        failingSince = undefined;
        this.#noteAnswer(reply.json, route, sentAt);
        if (isFinal(reply.json)) return reply.json;
        await this.#passTime(reply.json, until);
      } else if (reply.status === 401 || reply.status === 404) {
        if (reply.status === 401) this.seen.loss ??= "had their ticket refused";
        return undefined;
      } else {
        // A request that has failed here may still have reached the Room.
        this.#noteIfLate();
        failingSince ??= world.now();
        const delayMs = reply.retryAfterMs ?? retryDelayMs(world.now() - failingSince);
        await world.sleepUntil(Math.min(leavesAt, world.now() + delayMs));
      }
    } while (world.now() < leavesAt);
    return undefined;
  }

  /**
   * Sleeps until the next poll is due or, near the front, listens on a socket. A plain poll follows either way, and
   * confirms a token that the socket has pushed.
   * @param {Standing} standing
   * @param {number} until
   */
  async #passTime(standing, until) {
    const world = this.#world;
    let pollAt = world.now() + (standing.nextPollMs ?? SHORTEST_POLL_MS);
    if (world.listen && this.#mayUseSocket && standing.nextPollMs && isNear(standing)) {
      const times = { openBy: pollAt + GRACE_MS, until };
      const ending = await world.listen(this.#ticket, times, (pushed) => this.#notePush(pushed));
      if (ending === "refused") {
        this.#mayUseSocket = false;
      } else {
        this.#dueBy = Math.min(this.#dueBy, world.now() + (ending === "done" ? GRACE_MS : 0));
        pollAt = world.now() + (ending === "done" ? 0 : retryDelayMs(0));
      }
    }
    await world.sleepUntil(Math.min(until, pollAt));
  }

  /**
   * @param {Standing} standing
   * @param {Route} route
   * @param {number} sentAt
   */
  #noteAnswer(standing, route, sentAt) {
    const { seen } = this;
    const now = this.#world.now();
    const isLongOverdue = now > this.#dueBy + TURN_MS / 2;
    this.#clockOffset = sentAt - Date.parse(standing.serverTime);
    this.#ticket = standing.ticket ?? this.#ticket;
    seen.joined ??= { after: sentAt, before: now };
    // Only a poll asks the Room for a slot.
    this.#note(standing, sentAt, route === "status" ? standing.revision : undefined);
    this.#dueBy = sentAt + (standing.nextPollMs ?? 0) + GRACE_MS;

    const { status, reason, revision } = standing;
    if (status === "ADMITTED") seen.admitted = { after: this.#outsideAt, before: now, revision };
    // Someone who cannot get through for a whole turn may rightly lose a token that was pushed to them.
    else if (isFinal(standing) && !isLongOverdue)
      seen.loss ??= `was told ${status}${reason ? ` (${reason})` : ""}`;
  }

  /**
   * Returns whether to go on listening.
   * @param {Standing} standing
   */
  #notePush(standing) {
    // A message may have been long on its way, so its age is told by the server's clock.
    const madeAt = Date.parse(standing.serverTime) + this.#clockOffset;
    // A relay asks for a slot once a snapshot shows it. So its word is only as new as the revision of the message before.
    const askedAt = this.#dueBy === Infinity ? this.#latest?.revision : undefined;
    this.#note(standing, Math.min(madeAt, this.#world.now()), askedAt);
    this.#dueBy = Infinity;
    return !isFinal(standing);
  }

  /**
   * @param {Standing} standing
   * @param {number} madeAfter
   * @param {number | undefined} askedAt A revision at which the Room would have given this visitor their slot.
   */
  #note(standing, madeAfter, askedAt) {
    const { seen } = this;
    this.#noteIfLate();
    // The page ignores a standing that has been overtaken by a newer one.
    if (this.#latest && standing.revision < this.#latest.revision) return;

    const { status, position, etaMs, reference } = standing;
    const before = this.#latest ?? standing;
    this.#latest = standing;
    // A reference is the place, and three check digits.
    seen.place ||= Math.floor(Number(reference?.replaceAll("-", "")) / 1000);
    if (reference && reference !== before.reference) seen.loss ??= "was given another place";
    if (Number(position) > Number(before.position))
      seen.loss ??= `went back from position ${before.position} to ${position}`;
    if (status !== "QUEUED") return;

    this.#outsideAt = madeAfter;
    if (seen.cameLateAt !== undefined) return;
    seen.waitedAt = madeAfter;
    // Someone who has a slot, and waits only for the rate to let them start, is told the shortest ETA. If the Room
    // could not be asked, there is none.
    if (askedAt && Number(etaMs) > SHORTEST_POLL_MS) seen.noSlotAtRevision = askedAt;
  }

  #noteIfLate() {
    if (this.#world.now() > this.#dueBy) this.seen.cameLateAt = this.#world.now();
  }

  /**
   * Shops for a while, and then frees the slot, as an origin would after an order.
   * @param {Standing} admission
   */
  async #stay({ token = "", expiresAt = "" }) {
    const world = this.#world;
    const { endsAt } = this.#intentions;
    const stayMs = meanStayMs(this.#plan, world.now()) * (0.5 + Math.random());
    const lapsesAt = Math.min(endsAt, Date.parse(expiresAt) + this.#clockOffset);
    this.seen.insideUntil = Math.min(lapsesAt, world.now() + stayMs);
    await world.sleepUntil(this.seen.insideUntil);
    while (world.now() < lapsesAt && !isGood("leave", await world.ask("leave", token))) {
      await world.sleepUntil(Math.min(lapsesAt, world.now() + retryDelayMs(0)));
    }
  }
}
