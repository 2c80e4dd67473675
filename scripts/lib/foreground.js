// Ties a runtime's life to this process, and this process's life to whatever started it.

/** Ctrl-C, `kill` and a closed terminal. */
export const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

const parent = process.ppid;

/** @param {Pick<import("./workerd.js").Runtime, "stop" | "exited">} runtime */
export function runInForeground(runtime) {
  let stopping = false;
  const stop = () => {
    stopping = true;
    runtime.stop();
  };
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  // A parent that is killed outright passes on no signal; its child only gets a new parent.
  setInterval(() => process.ppid !== parent && stop(), 500);

  runtime.exited.then((code) => process.exit(stopping ? 0 : (code ?? 1)));
}
