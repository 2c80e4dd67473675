/** Wraps `fetch` and `XMLHttpRequest`, so that the page does not see a refusal that a wait can overcome. */

import { unlessAborted } from "../shared/aborts.js";
import { ADVICE } from "./holder.js";

/** @import { Attempt, Holder } from "./holder.js" */

/** What an `XMLHttpRequest` tells the page while and after it is answered. */
const XHR_EVENTS = ["readystatechange", "progress", "load", "loadend"];

/**
 * Only the gate of the page's own origin gives advice. Anteroom's own routes are left alone.
 * @param {string | URL} url
 */
function mayMeetGate(url) {
  try {
    const { origin, pathname } = new URL(url, document.baseURI);
    return origin === location.origin && !pathname.startsWith("/_anteroom/");
  } catch {
    return false;
  }
}

/** @param {string} path A `<base>` must not take it to another site. */
function ownUrl(path) {
  return location.origin + path;
}

/**
 * Copies a body that the page could change while its request is held.
 * @param {Parameters<XMLHttpRequest["send"]>[0]} body
 */
function asItIsNow(body) {
  if (body instanceof URLSearchParams) return new URLSearchParams(body);
  if (body instanceof ArrayBuffer || ArrayBuffer.isView(body)) return new Blob([body]);
  if (!(body instanceof FormData)) return body;
  const copy = new FormData();
  for (const [name, value] of body) copy.append(name, value);
  return copy;
}

/** @param {Holder} holder */
export function holdFetch(holder) {
  const send = window.fetch.bind(window);
  window.fetch = async (input, init) => {
    if (!mayMeetGate(input instanceof Request ? input.url : input)) return send(input, init);
    // This fixes the body as it is now. A body can be read only once, so each try sends a copy.
    const request = new Request(input, init);
    const { signal, referrer, referrerPolicy } = request;
    // Pass the signal again: a copy's own link to it may be garbage-collected before it aborts.
    const options = { signal, referrer, referrerPolicy };
    /** @param {string} [read] */
    const sendCopy = (read) =>
      read
        ? send(ownUrl(read), { ...options, headers: request.headers })
        : send(request.clone(), options);
    const attempt = holder.begin(request.method);
    let response = await sendCopy();
    const advice = response.headers.get(ADVICE);
    if (advice) {
      // Once the page has aborted the request, this rejects and sends nothing.
      const repeat = async (/** @type {string=} */ read) =>
        (response = await sendCopy(read)).headers.get(ADVICE);
      const verdict = await unlessAborted(signal, holder.hold(attempt, advice, repeat));
      if (verdict === "failure") throw new TypeError("Failed to fetch: the visitor has to queue");
    }
    if (!response.headers.has(ADVICE)) holder.end(attempt, response.redirected);
    return response;
  };
}

/** @param {Holder} holder */
export function holdXhr(holder) {
  const inherited = Object.getOwnPropertyDescriptors(XMLHttpRequest.prototype);
  window.XMLHttpRequest = class extends XMLHttpRequest {
    /** What it takes to send the request again, if it may meet the gate. */
    #call = /** @type {{ args: any[], headers: [string, string][] } | undefined} */ (undefined);
    /** @type {Attempt | undefined} */
    #attempt;
    /** @type {Parameters<XMLHttpRequest["send"]>[0]} */
    #body;
    /** While it is held: takes the outcome of each repeat. @type {((advice: string | null) => void) | undefined} */
    #onRepeated;

    constructor() {
      super();
      // These come before the page's listeners, and so can keep an event from them.
      for (const type of XHR_EVENTS) this.addEventListener(type, (event) => this.#see(event), true);
      for (const type of ["error", "timeout"]) this.addEventListener(type, () => this.#release());
    }

    /** @param {[method: string, url: string | URL, isAsync?: boolean, ...rest: any[]]} args */
    open(...args) {
      this.#release();
      const [, url, isAsync] = args;
      const canWait = args.length < 3 || isAsync;
      this.#call = canWait && mayMeetGate(url) ? { args, headers: [] } : undefined;
      Reflect.apply(super.open, this, args);
    }

    /**
     * @param {string} name
     * @param {string} value
     */
    setRequestHeader(name, value) {
      super.setRequestHeader(name, value);
      this.#call?.headers.push([name, value]);
    }

    /** @param {Parameters<XMLHttpRequest["send"]>[0]} [body] */
    send(body) {
      super.send(body);
      this.#body = this.#call && asItIsNow(body);
      this.#attempt = this.#call && holder.begin(this.#call.args[0]);
    }

    abort() {
      const isWaiting = this.#onRepeated && this.readyState === this.DONE;
      this.#release();
      super.abort();
      if (isWaiting) this.#tell("abort");
    }

    /** @param {Event} event */
    #see(event) {
      const attempt = this.#attempt;
      if (!attempt || !event.isTrusted || this.readyState < this.HEADERS_RECEIVED) return;
      // Chromium complains if a header that it hides is asked for by name.
      const advice = new RegExp(`^${ADVICE}: (.*)`, "im").exec(this.getAllResponseHeaders())?.[1];
      if (!advice) {
        if (event.type !== "loadend") return;
        this.#release();
        return holder.end(attempt, false);
      }
      event.stopImmediatePropagation();
      if (event.type !== "loadend") return;
      if (this.#onRepeated) this.#onRepeated(advice);
      else this.#hold(attempt, advice);
    }

    /**
     * @param {Attempt} attempt
     * @param {string} advice
     */
    async #hold(attempt, advice) {
      // The page may abort the request or open another meanwhile, and a repeat that is answered ends it too.
      const isHeld = () => this.#attempt === attempt;
      this.#onRepeated = () => {};
      const repeat = async (/** @type {string=} */ read) => (isHeld() ? this.#repeat(read) : null);
      const verdict = await holder.hold(attempt, advice, repeat);
      if (!isHeld()) return;
      this.#release();
      if (verdict === "failure") super.abort();
      this.#tell(verdict === "failure" ? "error" : "load");
    }

    /**
     * @param {string} [read]
     * @returns {Promise<string | null>}
     */
    #repeat(read) {
      return new Promise((resolve) => {
        this.#onRepeated = resolve;
        Reflect.apply(super.open, this, read ? ["GET", ownUrl(read)] : (this.#call?.args ?? []));
        for (const header of this.#call?.headers ?? []) super.setRequestHeader(...header);
        super.send(this.#body);
      });
    }

    #release() {
      this.#onRepeated?.(null);
      this.#attempt = this.#onRepeated = undefined;
    }

    /** @param {string} outcome */
    #tell(outcome) {
      this.dispatchEvent(new Event("readystatechange"));
      for (const type of [outcome, "loadend"]) this.dispatchEvent(new ProgressEvent(type));
    }
  };
  // Libraries that wrap a property such as `responseText` look for it on the prototype itself.
  for (const [name, property] of Object.entries(inherited)) {
    if (property.get) Object.defineProperty(XMLHttpRequest.prototype, name, property);
  }
}
