// Prints the results of one run of `doctor`, and counts them.

const LOOK_AT_LOGS =
  "Look at the Worker's logs, and let nothing cache or challenge /_anteroom/v1/.";

/** Every check there is, with what to do if it fails. */
export const CHECKS = {
  Worker:
    "Check ANTEROOM_URL, that a route in wrangler.toml covers /_anteroom/* on that host, and that no WAF rule challenges it.",
  Secrets:
    "Put right what is named. `anteroom keys` makes the secrets, and `wrangler secret bulk secrets.json` uploads them.",
  Token:
    "Set ANTEROOM_TOKEN to this deployment's ADMIN_TOKEN, or to the token of an operator for all events.",
  Sale: "Put that right in the dashboard, or in the event's file. Deleting an event opens its pages to everyone, so do that only when the sale is over.",
  Settings: "Change what is named, in the dashboard or in the event's file.",
  "A throwaway event":
    "Look at the Worker's logs, and let nothing block a PUT to /_anteroom/v1/admin/.",
  Joining: LOOK_AT_LOGS,
  Clock: "Set this machine's clock by NTP, and your origin's, or it will refuse good tokens.",
  Cookies: "Have every proxy and transform in front of the Worker pass on Cookie and Set-Cookie.",
  Socket: "Turn on WebSockets for the zone, and in any proxy. Until then pages use a stream.",
  Stream: "Have no proxy buffer text/event-stream. Until then pages use a long poll.",
  Admission: LOOK_AT_LOGS,
  JWKS: "Let nothing block or rewrite the JWKS, and purge any cached copy after a change of keys.",
  Gate: "Widen the Worker's route in wrangler.toml to cover it, end that route with *, and have Cloudflare proxy the host.",
  Origin:
    "Check that your site's server is up, that ORIGIN or the host's DNS record names it, and that it lets Cloudflare in.",
  Cache: "Exclude guarded routes from every cache in front of the Worker, and purge them there.",
  Spellings:
    "Send the whole host to the Worker: give it a route such as shop.example.com/*, and let no proxy go round it.",
  Aliases:
    "Add routes that cover these to the event, such as /*/tickets/* for languages, or have your site refuse them.",
  "Origin header": "Have your framework trust the public site:",
  Leaving: LOOK_AT_LOGS,
  "Deleting it": "Let nothing block a DELETE to /_anteroom/v1/admin/.",
};

/** @typedef {keyof typeof CHECKS} CheckName */

export class Checkup {
  failures = 0;
  warnings = 0;

  /** @type {AbortSignal | undefined} Once it is aborted the throwaway event is going, and results mean nothing. */
  signal;

  /**
   * Runs one check and prints its result. Resolves to whether it passed.
   * @param {CheckName} name
   * @param {() => unknown} run It fails the check by throwing.
   * @param {{of?: string}} [options] What is checked, such as a route.
   */
  async check(name, run, { of } = {}) {
    try {
      await run();
    } catch (error) {
      this.fail(name, /** @type {Error} */ (error).message, { of });
      return false;
    }
    this.pass(name, { of });
    return true;
  }

  /**
   * @param {CheckName} name
   * @param {{of?: string, remark?: string}} [options]
   */
  pass(name, { of, remark } = {}) {
    this.#print("ok", labelOf(name, of), remark);
  }

  /**
   * @param {CheckName} name
   * @param {string} cause
   * @param {{of?: string, fix?: string, advice?: string[]}} [options] `fix` replaces the check's usual remedy, and
   *   `advice` adds lines to it.
   */
  fail(name, cause, { of, fix = CHECKS[name], advice = [] } = {}) {
    this.failures++;
    this.#print("FAIL", labelOf(name, of), `${cause}\n${[fix, ...advice].join("\n  ")}`);
  }

  /**
   * Prints something that does not fail the run.
   * @param {"warn" | "note" | "skip"} kind
   * @param {string} label
   * @param {string} text
   */
  say(kind, label, text) {
    if (kind === "warn") this.warnings++;
    this.#print(kind, label, text);
  }

  /**
   * @param {string} kind
   * @param {string} label
   * @param {string} [text]
   */
  #print(kind, label, text) {
    this.signal?.throwIfAborted();
    const line = text ? `${label}: ${text}` : label;
    console.log(kind.padEnd(6) + line.replaceAll("\n", "\n      "));
  }
}

/** @type {(name: string, of?: string) => string} */
const labelOf = (name, of) => (of ? `${name}, ${of}` : name);
