// The routes that the Worker serves, read from its route table.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../../scripts/lib/project.js";

/** Each as in `GET /v1/events/{event}`, with the path under `/_anteroom`. */
export function servedRoutes() {
  const source = readFileSync(join(ROOT, "src/edge/routes.rs"), "utf8");
  const [table] = source.match(/^pub static ROUTES\b.*?^\];/ms);
  return [...table.matchAll(/"([A-Z]+)", +"([^"]*)"/g)].map(
    ([, method, path]) => `${method} /${path}`,
  );
}
