/** Fetches CSV files. A plain link or form would need the token in its URL. */

import { send } from "../common/api.js";
import { h } from "../common/dom.js";
import { actionForm } from "./feedback.js";

/** Long enough for the browser to have started saving. */
const KEEP_MS = 60_000;

/**
 * @param {string} name The file's.
 * @param {() => string} path
 */
export function downloadButton(name, path, label = "Download CSV") {
  return actionForm(async () => save(name, await fetchPages(path())), h("button", {}, label));
}

/**
 * @param {string} name
 * @param {BlobPart[]} parts
 */
export function save(name, parts) {
  const href = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
}

/**
 * Follows `Link` headers, and keeps only the first page's row of column names.
 * @param {string} path
 * @returns {Promise<BlobPart[]>}
 */
async function fetchPages(path, isFirst = true) {
  const response = await send("GET", path, undefined, { headers: { Accept: "text/csv" } });
  const page = isFirst ? await response.blob() : (await response.text()).replace(/^.*\r\n/, "");
  const [, next] = response.headers.get("Link")?.match(/\/admin(\/[^>]+)>; rel="next"/) ?? [];
  return [page, ...(next ? await fetchPages(next, false) : [])];
}
