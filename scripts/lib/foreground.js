// Ties a runtime's life to this process, and this process's life to whatever started it.

import { readFileSync } from "node:fs";

/** Ctrl-C, `kill` and a closed terminal. */
export const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

/**
 * Names whatever started this process. A parent that is killed outright passes on no signal, and this name just changes.
 *
 * npx and `npm run` start it through `sh -c`. On Linux that shell may stay in between, so then its parent counts too.
 */
function starter() {
  const { ppid } = process;
  try {
    const read = (/** @type {string} */ name) => readFileSync(`/proc/${ppid}/${name}`, "utf8");
    if (process.env.npm_lifecycle_event && read("cmdline").split("\0")[1] === "-c")
      return `${ppid} ${read("status").match(/^PPid:.*/m)}`;
  } catch {
    // There is no /proc, or the parent has just gone.
  }
  return String(ppid);
}

const startedBy = starter();

/**
 * Whenever it stops without having been asked to, it says why.
 * @param {Pick<import("./workerd.js").Runtime, "stop" | "exited">} runtime
 * @param {object} [options]
 * @param {boolean} [options.outlivesParent]
 * @param {string} [options.advice] How to keep it running.
 */
export function runInForeground(runtime, { outlivesParent = false, advice = "" } = {}) {
  let stopping = false;
  /** @param {string} [reason] */
  const stop = (reason) => {
    if (stopping) return;
    stopping = true;
    if (reason) console.error(`Anteroom is stopping, because ${reason}. ${advice}`.trim());
    runtime.stop();
  };
  // Node undoes `nohup` as it starts, for itself and for the runtime, so a hang-up cannot be outlasted.
  const hangUp = "its terminal has closed (SIGHUP), which nohup does not prevent in Node";
  // This goes first, since a listener of Wrangler's may exit at once.
  process.prependListener("SIGHUP", () => stop(hangUp));
  for (const signal of STOP_SIGNALS) process.on(signal, () => stop());
  const isOrphan = () => !outlivesParent && starter() !== startedBy;
  setInterval(() => isOrphan() && stop("the shell or program that started it has ended"), 500);

  runtime.exited.then((code) => {
    if (!stopping) console.error("Anteroom is stopping, because the Workers runtime has ended.");
    process.exit(stopping ? 0 : (code ?? 1));
  });
}
