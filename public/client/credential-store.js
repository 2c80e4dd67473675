/** Holds a ticket and a token: in local storage where the browser allows it, else in memory. */

/** @typedef {"ticket" | "token"} Credential */

export class Wallet {
  /** @type {Partial<Record<Credential, string>>} */
  #held = {};
  #key;
  #stored = true;

  /** @param {string} eventUrl */
  constructor(eventUrl) {
    this.#key = `anteroom ${eventUrl}`;
    this.keep({}); // Finds out whether storage works.
  }

  /** The same in all tabs that hold the same ticket; undefined if no other tab can hold it. */
  get name() {
    return this.#stored ? this.#key : undefined;
  }

  /** @param {Credential} credential */
  get(credential) {
    this.#withStorage((storage) => (this.#held = JSON.parse(storage.getItem(this.#key) ?? "{}")));
    return this.#held[credential];
  }

  /** @param {Partial<Record<Credential, string>>} credentials */
  keep({ ticket = this.get("ticket"), token = this.get("token") }) {
    this.#held = { ticket, token };
    this.#withStorage((storage) => storage.setItem(this.#key, JSON.stringify(this.#held)));
  }

  clear() {
    this.#held = {};
    this.#withStorage((storage) => storage.removeItem(this.#key));
  }

  /** @param {(storage: Storage) => void} use */
  #withStorage(use) {
    try {
      if (this.#stored) use(localStorage);
    } catch {
      // Browsers that block cookies throw at the mere mention of storage.
      this.#stored = false;
    }
  }
}
