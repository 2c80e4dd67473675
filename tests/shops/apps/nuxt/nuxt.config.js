export default {
  compatibilityDate: "2026-01-01",
  telemetry: false,
  // Only the script can show the queue for a page that calls its own API.
  app: { head: { script: [{ src: "/_anteroom/shop.js" }] } },
  // A link to a prerendered page fetches its `_payload.json`. Any other page calls its own API.
  routeRules: { "/tickets/prerendered": { prerender: true } },
};
