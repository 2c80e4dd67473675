// An event that is made for one run of `doctor` or `load`, and deleted however that run ends.

import { setTimeout as sleep } from "node:timers/promises";
import { STOP_SIGNALS } from "../scripts/lib/foreground.js";
import { Fault, printError } from "./fault.js";

/** @import { EventEmitter } from "node:events" */
/** @import { Api, Json } from "./api.js" */

const DELETE_TRIES = 4;
const RETRY_MS = 500;

/**
 * Makes the event, runs `use`, and deletes the event. It never replaces or deletes one that was there before.
 *
 * If the process is told to stop, loses its output or meets an error that nothing catches, this aborts the signal,
 * deletes the event and exits with 2. If the event cannot be deleted, it throws a fault with the code `not_deleted`.
 * @template T
 * @param {Api} api
 * @param {string} id
 * @param {Json} settings
 * @param {(signal: AbortSignal) => Promise<T>} use
 * @returns {Promise<T>}
 */
export async function withThrowaway(api, id, settings, use) {
  const stopping = new AbortController();
  const stopListening = onInterruption(() => {
    if (stopping.signal.aborted) return;
    stopping.abort();
    cleanUp();
  });
  const headers = { "If-None-Match": "*" };
  const made = api.admin("PUT", `/events/${id}`, { json: settings, headers });
  // A PUT whose reply was lost may have made it all the same.
  const mayExist = made.then(
    () => true,
    (fault) => !fault.isRefusal,
  );

  /** @type {Promise<void> | undefined} */
  let cleaning;
  const cleanUp = () =>
    (cleaning ??= (async () => {
      const fault = (await mayExist) ? await remove(api, id) : undefined;
      if (stopping.signal.aborted) {
        if (fault) printError(fault);
        process.exit(2);
      }
      stopListening();
      if (fault) throw fault;
    })());

  let result;
  try {
    await made;
    stopping.signal.throwIfAborted();
    result = await use(stopping.signal);
  } catch (error) {
    await cleanUp().catch(printError);
    throw error;
  }
  await cleanUp();
  return result;
}

/**
 * Calls `stop` in place of whatever would have ended the process at once. Returns a function that undoes this.
 * @param {() => void} stop It may be called again: one Ctrl-C arrives twice, since npx passes its own on.
 */
function onInterruption(stop) {
  /** @param {Error} error */
  const crash = (error) => {
    printError(error);
    stop();
  };
  /** @type {[EventEmitter, string, (error: Error) => void][]} */
  const listeners = [
    [process, "uncaughtException", crash],
    [process.stdout, "error", stop],
    [process.stderr, "error", stop],
  ];
  for (const signal of STOP_SIGNALS) listeners.push([process, signal, stop]);
  for (const [emitter, name, listener] of listeners) emitter.on(name, listener);
  return () => listeners.forEach(([emitter, name, listener]) => emitter.off(name, listener));
}

/**
 * Deletes the event. Resolves to a fault if it could not.
 * @param {Api} api
 * @param {string} id
 */
async function remove(api, id) {
  for (let tries = 1; ; tries++) {
    try {
      await api.admin("DELETE", `/events/${id}`);
      return undefined;
    } catch (error) {
      const { code, message } = /** @type {Fault} */ (error);
      if (code === "unknown_event") return undefined;
      if (tries === DELETE_TRIES)
        return new Fault(
          `delete the event ${id} by hand, as that failed here: ${message}`,
          "not_deleted",
        );
    }
    await sleep(RETRY_MS * tries);
  }
}
