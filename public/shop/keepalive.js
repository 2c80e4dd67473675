/** The part of `shop.js` that keeps a session going, for pages that want no more. See docs/reference/gate.md. */

import { keepAlive, ownTag } from "./activity.js";

keepAlive(ownTag("keepalive.js"));
