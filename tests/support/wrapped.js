// The release build behind one of this folder's entry modules.

import { join } from "node:path";
import { builtWorker } from "../../scripts/lib/project.js";

export function wrappedWorker(entry) {
  const worker = builtWorker();
  return { ...worker, modules: [join(import.meta.dirname, entry), ...worker.modules] };
}
