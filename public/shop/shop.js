/**
 * The one script for a shop's pages. It keeps an active shopper's session going, and holds a request
 * that meets the queue while it shows the wait over the page. See docs/reference/gate.md.
 */

import { keepAlive, ownTag } from "./activity.js";
import { Holder } from "./holder.js";
import { holdFetch, holdXhr } from "./requests.js";

/** A page may have the tag in its layout and get it from the gate too, and Turbo may add it again. */
const IS_RUNNING = Symbol.for("anteroom.shop");

const script = ownTag("shop.js");
// The gate's tag names a version. React 18 refuses to hydrate a document with a tag that it has not rendered.
if (script?.src.includes("?v=")) script.remove();

if (!(IS_RUNNING in window)) {
  Object.assign(window, { [IS_RUNNING]: true });
  const holder = new Holder(keepAlive(script));
  holdFetch(holder);
  holdXhr(holder);
}
