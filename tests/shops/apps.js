// The real shops, and how to run them.

import assert from "node:assert/strict";

/** Where the shops are built. Inside the project, they would find its packages and its lock file. */
export const BUILT = process.env.SHOPS;
assert.ok(BUILT, "Set SHOPS to the absolute path of a folder for the built shops.");

export const ENV = { ...process.env, NEXT_TELEMETRY_DISABLED: "1", NUXT_TELEMETRY_DISABLED: "1" };

const NEXT = ["node_modules/.bin/next", "start", "--hostname", "127.0.0.1"];

/**
 * `server` is what Node runs in place of `npm start`, which would not pass on a signal. An app with
 * a `layout` loads shop.js there, and is built a second time without it, as `untagged`.
 * `recipe` names the settings in the docs that it runs under.
 */
export const APPS = {
  nextjs: { source: "examples/nextjs", server: NEXT, layout: "app/layout.jsx", recipe: "Next.js" },
  "react-router": {
    source: "examples/react-router",
    server: ["node_modules/.bin/react-router-serve", "build/server/index.js"],
    layout: "app/root.jsx",
    recipe: "React Router",
  },
  "next-pages": { source: "tests/shops/apps/next-pages", server: NEXT },
  sveltekit: {
    source: "tests/shops/apps/sveltekit",
    server: ["build/index.js"],
    // SvelteKit refuses a form whose `Origin` is not its own, so it has to learn the public one.
    env: { HOST_HEADER: "x-forwarded-host", PROTOCOL_HEADER: "x-forwarded-proto" },
  },
  nuxt: { source: "tests/shops/apps/nuxt", server: [".output/server/index.mjs"] },
  inertia: { source: "tests/shops/apps/inertia", server: ["server.js"] },
};
