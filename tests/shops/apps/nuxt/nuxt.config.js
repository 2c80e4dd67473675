export default {
  compatibilityDate: "2026-01-01",
  telemetry: false,
  // No answer makes Nuxt load a page in full, so it needs the script.
  app: { head: { script: [{ src: "/_anteroom/shop.js" }] } },
  // A link to a prerendered page fetches its `_payload.json`. Any other page calls its own API.
  routeRules: { "/tickets/prerendered": { prerender: true } },
};
