// Ties a runtime's life to this process, and this process's life to whatever started it.

/** Ctrl-C, `kill` and a closed terminal. */
export const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

const parent = process.ppid;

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
  // Wrangler has listeners of its own, which exit at once.
  for (const signal of STOP_SIGNALS)
    /** @type {NodeJS.EventEmitter} */ (process).prependListener(signal, () =>
      stop(signal === "SIGHUP" ? hangUp : undefined),
    );
  // A parent that is killed outright passes on no signal; its child only gets a new parent.
  const isOrphan = () => !outlivesParent && process.ppid !== parent;
  setInterval(() => isOrphan() && stop("the shell or program that started it has ended"), 500);

  runtime.exited.then((code) => {
    if (!stopping) console.error("Anteroom is stopping, because the Workers runtime has ended.");
    process.exit(stopping ? 0 : (code ?? 1));
  });
}
