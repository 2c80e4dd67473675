// Says which file of public/ the Worker knows by which name.

import { join } from "node:path";
import languages from "../../public/shared/languages.json" with { type: "json" };
import { ROOT } from "./project.js";

export const PUBLIC = join(ROOT, "public");

/**
 * Each name, with its source under public/. The Rust looks files up by these names, and serves all
 * but the HTML at `/_anteroom/<name>`. So a source may move, but a name must never change.
 *
 * A script or stylesheet is bundled with all that it imports, because each file that a page loads
 * costs a request to the Worker. Other files are copied.
 */
export const SOURCES = {
  "client.js": "client/client.js",
  "client.d.ts": "types/client.d.ts",

  "waiting.js": "waiting/waiting.js",
  "waiting.css": "waiting/waiting.css",
  "fallback.js": "waiting/fallback.js",
  "notice.js": "waiting/notice.js",

  "shop.js": "shop/shop.js",
  "keepalive.js": "shop/keepalive.js",

  "embed.js": "embed/embed.js",
  "embed.css": "embed/embed.css",
  "embed.d.ts": "types/embed.d.ts",

  "board.js": "board/board.js",
  "board.d.ts": "types/board.d.ts",
  "board.html": "board/board-page.html",
  "board-page.js": "board/board-page.js",
  "board.css": "board/board-page.css",

  "admin/index.html": "admin/dashboard.html",
  "admin/dashboard.js": "admin/dashboard.js",
  "admin/dashboard.css": "admin/dashboard.css",
  "admin/worker.js": "admin/worker.js",
  "admin/preview.html": "admin/preview-frame.html",
  "admin/preview.js": "admin/preview-frame.js",

  "languages.json": "shared/languages.json",
  ...Object.fromEntries(languages.map((tag) => [`locales/${tag}.json`, `locales/${tag}.json`])),
};

/** These are bundled to work as classic scripts too, and each for the oldest browsers given. */
export const CLASSIC_SCRIPTS = new Map([
  ["waiting/fallback.js", "es5"],
  ["shop/shop.js", "es2020"],
  ["shop/keepalive.js", "es2017"],
  ["admin/worker.js", "es2017"],
]);
