/** The part of `shop.js` that keeps a session going, for pages that want no more. See docs/guides/shops.md. */

import { keepAlive, ownTag } from "./activity.js";

keepAlive(ownTag("keepalive.js"));
