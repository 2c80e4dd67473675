// `make serve`: the release build on workerd, set up from the environment.

import { runInForeground } from "./lib/foreground.js";
import { localSecrets } from "./lib/secrets.js";
import { startWorkerd } from "./lib/workerd.js";

const { PORT, STATE, ORIGIN, ADMIN_TOKEN, SIGNING_KEYS } = process.env;
const PASSED_ON = [
  "READ_TOKEN",
  "TURNSTILE_VERIFY_URL",
  "ACCESS_ISSUER",
  "ACCESS_AUD",
  "ADMIN_HOST",
  "SHOP_URL",
];
const state = STATE || ".state/serve";

if (!ADMIN_TOKEN) console.warn("ADMIN_TOKEN is not set, so the Worker will admit nobody.");
if (!ORIGIN) console.warn("ORIGIN is not set, so there is no site to forward to.");

const runtime = await startWorkerd({
  state,
  port: Number(PORT || 8787),
  env: {
    ORIGIN,
    ADMIN_TOKEN,
    SIGNING_KEYS: SIGNING_KEYS || localSecrets(state).SIGNING_KEYS,
    ...Object.fromEntries(PASSED_ON.map((name) => [name, process.env[name]])),
  },
});
runInForeground(runtime);
console.log(`Anteroom is listening on ${runtime.url}, with its state in ${state}`);
