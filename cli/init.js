// Writes a project that deploys the package's Worker.

import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "smol-toml";
import manifest from "../package.json" with { type: "json" };
import { wranglerConfig } from "../scripts/lib/project.js";

const ENVIRONMENTS = { staging: "staging.example.com", production: "shop.example.com" };
const IGNORED = ["node_modules/", ".state/", ".wrangler/", ".dev.vars*", "secrets*.json*"];

const EXAMPLE = {
  $schema: "../node_modules/anteroom/build/event.schema.json",
  title: "Summer tickets",
  routes: ["/tickets/*"],
  ratePerMinute: 6,
  burst: 1,
  maxActive: 100,
};

/** @param {string} folder */
export function init(folder) {
  const json = (/** @type {object} */ value) => `${JSON.stringify(value, null, 2)}\n`;
  // Only the user knows where this package came from, so `npm install` is left to list it.
  const dependencies = { wrangler: manifest.dependencies.wrangler };
  const files = {
    "package.json": json({ private: true, type: "module", dependencies }),
    "wrangler.toml": wranglerToml(),
    "worker.js": 'export { default } from "anteroom/worker"; export * from "anteroom/worker";\n',
    "events/summer.json": json(EXAMPLE),
  };
  for (const [name, text] of Object.entries(files)) {
    const [file, isNew] = [join(folder, name), !existsSync(join(folder, name))];
    mkdirSync(dirname(file), { recursive: true });
    if (isNew) writeFileSync(file, text);
    console.log(`${isNew ? "Wrote" : "Kept"} ${file}`);
  }
  ignoreInGit(join(folder, ".gitignore"));
  if (!existsSync(join(folder, "node_modules/anteroom")))
    console.log("Install this package in that folder, with npm install and its tarball or URL.");
  console.log("Next, in that folder: npx anteroom dev");
}

/** It starts from the Worker's own file, so that the two cannot drift apart. */
function wranglerToml() {
  const config = { ...wranglerConfig(), main: "worker.js", build: undefined, vars: undefined };
  const environments = Object.entries(ENVIRONMENTS).map(
    ([name, host]) => `
# npx wrangler deploy --env ${name}
[env.${name}]
# routes = [{ pattern = "${host}/*", zone_name = "example.com" }]

[env.${name}.vars]
# Choose this before the first deploy, since objects stay where they are made: the region of most visitors.
# LOCATION_HINT = "weur"
# This too, if stored data has to stay in one: "eu", "us", "fedramp" or "fedramp-high".
# JURISDICTION = "eu"
# Requests are forwarded to the zone's own origin. To forward them elsewhere:
# ORIGIN = "https://origin.example.com"
# For staff to sign in through Cloudflare Access, on a host of their own:
# ADMIN_HOST = "staff.example.com"
# ACCESS_ISSUER = "https://your-team.cloudflareaccess.com"
# ACCESS_AUD = "the application's audience tag"
# SHOP_URL = "https://${host}"
`,
  );
  // Wrangler hands no bindings down to an environment.
  const bindings = Object.keys(ENVIRONMENTS).map((name) => [
    name,
    { durable_objects: config.durable_objects },
  ]);
  const objects = stringify({ env: Object.fromEntries(bindings) });
  return `# Yours to fill in are the routes and variables under [env.staging] and [env.production].\n\n${stringify(config)}${environments.join("")}\n${objects}`;
}

/** @param {string} file */
function ignoreInGit(file) {
  const lines = existsSync(file) ? readFileSync(file, "utf8").split(/\r?\n/) : [""];
  const missing = IGNORED.filter((line) => !lines.includes(line)).map((line) => `${line}\n`);
  if (missing.length > 0) appendFileSync(file, (lines.at(-1) ? "\n" : "") + missing.join(""));
}
