/** Holds a ticket and a token: in local storage where the browser allows it, else in memory. */

/** @typedef {"ticket" | "token"} Credential */

export class CredentialStore {
  /** @type {Partial<Record<Credential, string>>} */
  #values = {};
  #key;
  #storageWorks = true;

  /** @param {string} eventUrl */
  constructor(eventUrl) {
    this.#key = `anteroom ${eventUrl}`;
    this.save({}); // Finds out whether storage works.
  }

  /** A name shared by all tabs that hold this ticket, or undefined if tabs cannot share it. */
  get channelName() {
    return this.#storageWorks ? this.#key : undefined;
  }

  /** @param {Credential} credential */
  get(credential) {
    this.#withStorage((storage) => (this.#values = JSON.parse(storage.getItem(this.#key) ?? "{}")));
    return this.#values[credential];
  }

  /** @param {Partial<Record<Credential, string>>} credentials */
  save({ ticket = this.get("ticket"), token = this.get("token") }) {
    this.#values = { ticket, token };
    this.#withStorage((storage) => storage.setItem(this.#key, JSON.stringify(this.#values)));
  }

  clear() {
    this.#values = {};
    this.#withStorage((storage) => storage.removeItem(this.#key));
  }

  /** @param {(storage: Storage) => void} use */
  #withStorage(use) {
    try {
      if (this.#storageWorks) use(localStorage);
    } catch {
      // Use memory from now on. Browsers that block cookies throw on any access to storage.
      this.#storageWorks = false;
    }
  }
}
