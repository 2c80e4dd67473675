// The release build behind one of this folder's entry modules.

import { join } from "node:path";
import { ROOT, builtWorker } from "../../../scripts/lib/project.js";

export function wrappedWorker(entry) {
  const worker = builtWorker();
  return { ...worker, modules: [join(import.meta.dirname, entry), ...worker.modules] };
}

/** It reports the size of its Wasm memory at `/_wasm`. */
export function meteredWorker() {
  const worker = builtWorker();
  const meter = ["metered.js", "wasm-meter.js"].map((it) =>
    join(ROOT, "scripts/bench/workers", it),
  );
  return { ...worker, modules: [...meter, ...worker.modules] };
}
