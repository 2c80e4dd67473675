/** The dashboard's service worker. It handles no request, and is there only to keep a shop's own away. */

const { clients } = /** @type {any} */ (self);

addEventListener("activate", (/** @type {any} */ event) => event.waitUntil(clients.claim()));
