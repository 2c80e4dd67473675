/** What a client knows of its visitor's session: whether there is one, and how long its token lasts. */

/** @import { CredentialStore } from "./credential-store.js" */
/** @import { Standing } from "./standing.js" */

export class Session {
  #store;
  #keepsCredentials;
  #onChange;
  /** Whether the visitor has been in, as far as this client knows. */
  #hasBegun = false;

  /**
   * @param {CredentialStore} store
   * @param {boolean} keepsCredentials False in cookie mode, where the browser does.
   * @param {(standing: Standing | null) => void} [onChange]
   */
  constructor(store, keepsCredentials, onChange) {
    this.#store = store;
    this.#keepsCredentials = keepsCredentials;
    this.#onChange = onChange;
  }

  /** A session can outlive its token, and only the server knows whether it has. */
  get mayBeLive() {
    const { token, expiresAt } = this.#store.read();
    return token !== undefined || expiresAt !== undefined;
  }

  get hasLiveToken() {
    return this.mayBeLive && Date.now() < (this.#store.read().expiresAt ?? Infinity);
  }

  get isDueForRenewal() {
    return this.mayBeLive && Date.now() >= (this.#store.read().renewAt ?? 0);
  }

  /** @param {Standing} standing */
  note(standing) {
    const { status, ticket, token, expiresAt, serverTime: madeAt } = standing;
    const isNewTicket = this.#keepsCredentials && ticket && ticket !== this.#store.read().ticket;
    if (isNewTicket) this.#store.save({ ticket });
    if (expiresAt) {
      const [now, lifeMs] = [Date.now(), tokenLifeMs(standing)];
      const times = { renewAt: now + lifeMs / 2, expiresAt: now + lifeMs };
      // An answer that has been overtaken would put back a token that `oneBrowser` has replaced.
      const isOvertaken = !isNewTicket && madeAt < (this.#store.read().madeAt ?? "");
      if (!isOvertaken)
        this.#store.save(this.#keepsCredentials ? { ...times, token, madeAt } : times);
      this.#hasBegun = true;
      this.#onChange?.(standing);
    } else if (status === "EXPIRED" || isNewTicket) {
      this.end();
    }
  }

  end() {
    this.#hasBegun ||= this.mayBeLive;
    if (!this.#hasBegun) return;
    this.#store.save({
      token: undefined,
      madeAt: undefined,
      renewAt: undefined,
      expiresAt: undefined,
    });
    this.#onChange?.(null);
  }
}

/**
 * How long a standing's token has left. That is the gap between two of the server's times, so it does
 * not matter if the visitor's clock is wrong.
 * @param {Standing} standing
 */
export function tokenLifeMs({ expiresAt, serverTime }) {
  return Date.parse(expiresAt ?? serverTime) - Date.parse(serverTime);
}
