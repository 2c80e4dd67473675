/** One event or pool as its panels see it: feeds of its settings and figures, and ways to act. */

import { call, login } from "../common/api.js";
import { Feed } from "../common/feed.js";
import { withPool } from "../common/phase.js";
import { saveChanges } from "../settings/saving.js";

/**
 * @typedef {import("../common/api.js").Settings} Settings
 * @typedef {object} Minute One row of the history.
 * @property {string} time
 * @property {number} joined
 * @property {number} admitted
 * @property {number} waiting
 * @property {number} active
 * @property {number | null} waitMeanMs
 * @property {number | null} waitMaxMs
 * @property {number} originResponses
 * @property {number} originErrors
 * @property {number | null} originMeanMs
 * @property {Record<string, number>} refusals
 * @property {Record<string, unknown>} changes
 */

const POLL_MS = 2000;

/** Fires `acted` after each action of this operator's. */
export class LiveItem extends EventTarget {
  /**
   * @param {"event" | "pool"} kind
   * @param {Settings} settings
   * @param {AbortSignal} signal Aborted when the operator leaves its page.
   */
  constructor(kind, settings, signal) {
    super();
    this.kind = kind;
    /** @type {string} */
    this.id = settings.id;
    this.path = `/${kind}s/${this.id}`;
    this.signal = signal;

    const everyMs = () => POLL_MS;
    /** @type {Feed<Settings>} */
    this.settings = new Feed(
      { load: () => call("GET", this.path), everyMs, signal, isOfPage: true },
      settings,
    );
    /** @type {Feed<Record<string, number>>} */
    this.stats = new Feed({ load: () => call("GET", `${this.path}/stats`), everyMs, signal });
  }

  /** The settings that decide whether anyone goes in. */
  get inForce() {
    return this.settings.value ?? {};
  }

  /**
   * Saves a patch, unless someone else has changed one of its settings since the operator saw it.
   * @param {Settings} patch
   * @param {Settings} [seen]
   */
  async change(patch, seen = this.settings.value ?? {}) {
    const saved = await saveChanges(this.path, seen, patch).catch((error) => {
      this.settings.refresh();
      throw error;
    });
    this.settings.set(saved.settings);
    this.noteAction();
    return saved;
  }

  noteAction() {
    this.stats.refresh();
    this.dispatchEvent(new Event("acted"));
  }
}

export class LiveEvent extends LiveItem {
  /** How far back the history goes. */
  minutes = 60;

  /**
   * @param {Settings} event
   * @param {AbortSignal} signal
   */
  constructor(event, signal) {
    super("event", event, signal);
    /** @type {Feed<Minute[]>} */
    this.history = new Feed({
      load: async () => (await call("GET", this.historyPath)).minutes,
      // Refresh a longer span less often: the Room has more rows to read, and less of it is new.
      everyMs: () => Math.max(5000, this.minutes * 20),
      signal,
    });
    this.addEventListener("acted", () => this.history.refresh());

    const load = async () => {
      const id = this.settings.value?.pool;
      return id && !login.isLimited ? call("GET", `/pools/${id}`) : {};
    };
    /** @type {Feed<Settings>} The settings of its pool, or none. */
    this.pool = new Feed({ load, everyMs: () => POLL_MS, signal });
  }

  get inForce() {
    return withPool(super.inForce, this.pool.value);
  }

  get historyPath() {
    return `${this.path}/history?minutes=${this.minutes}`;
  }

  /**
   * @param {"admit" | "reset"} operation
   * @param {object} [body]
   * @param {Record<string, string>} [headers]
   */
  async operate(operation, body, headers) {
    const stats = await call("POST", `${this.path}/${operation}`, body, { headers });
    this.noteAction();
    return stats;
  }
}
