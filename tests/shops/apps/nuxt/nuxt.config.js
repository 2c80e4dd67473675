export default {
  compatibilityDate: "2026-01-01",
  telemetry: false,
  // A link to a prerendered page fetches its `_payload.json`. Any other page calls its own API.
  routeRules: { "/tickets/prerendered": { prerender: true } },
};
