// Runs the project's Worker on this machine, or else the package's, with the project's events.

import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { runInForeground } from "../scripts/lib/foreground.js";
import { localSecrets } from "../scripts/lib/secrets.js";
import { startWorkerd } from "../scripts/lib/workerd.js";
import { Api, isWebUrl } from "./api.js";
import { Fault } from "./fault.js";
import { readProject, startProject } from "./project-worker.js";
import { apply } from "./settings/commands.js";
import { FOLDER, inspectEventFiles } from "./settings/files.js";

/** @import { Secrets } from "../scripts/lib/secrets.js" */

const SAMPLE_PAGE = `<!doctype html><html lang="en"><title>Sample site</title><h1>This is your site</h1>
<p><a href="/tickets/">Ask for tickets</a>, here and in a private window. To guard a real site, give <code>--origin</code>.`;

/** @typedef {{origin?: string, env?: string, port: number, state: string, keepRunning?: boolean}} Options */

const HOW_TO_STAY = "To keep it running: npx anteroom dev --keep-running > dev.log 2>&1 & disown";

/** @param {Options} options */
export async function dev(options) {
  if (options.origin && !isWebUrl(options.origin))
    throw new Fault("--origin must be a URL, such as http://127.0.0.1:3000");
  const project = await readProject(options.env);
  if (options.env && !project)
    throw new Fault("--env needs a project, which `anteroom init` writes");
  const { file, ...local } = localSecrets(options.state);
  const own = project?.variables ?? {};
  const ADMIN_TOKEN = String(own.ADMIN_TOKEN ?? local.ADMIN_TOKEN);

  const runtime = await (project
    ? runProject(project, local, options)
    : runPackage(local, options));
  runInForeground(runtime, { outlivesParent: options.keepRunning, advice: HOW_TO_STAY });
  if (existsSync(FOLDER)) await followFiles(new Api(runtime.url, ADMIN_TOKEN));
  const tokenFile = own.ADMIN_TOKEN ? "your project's variables" : file;
  console.log(`Anteroom is listening on ${runtime.url}`);
  console.log(`Its dashboard is at /_anteroom/admin/, and takes the ADMIN_TOKEN in ${tokenFile}`);
}

/**
 * @param {Secrets} secrets
 * @param {Options} options
 */
async function runPackage(secrets, { origin, port, state }) {
  const env = { ...secrets, ORIGIN: origin ?? (await serveSample()) };
  return startWorkerd({ state, port, env }).catch((error) => {
    throw new Fault(error.message);
  });
}

/**
 * @param {import("./project-worker.js").Project} project
 * @param {Secrets} local They stand in for those that the project does not set.
 * @param {Options} options
 */
async function runProject(project, local, { origin, port, state }) {
  const { variables } = project;
  const missing = Object.entries(local).filter(([name]) => !(name in variables));
  // The local runtime has no jurisdictions, and it serves staff and shoppers on one host.
  const unset = {
    JURISDICTION: "",
    ADMIN_HOST: "",
    SHOP_URL: "",
    ACCESS_ISSUER: "",
    ACCESS_AUD: "",
  };
  const secrets = { ...Object.fromEntries(missing), ...unset, ...(origin && { ORIGIN: origin }) };
  // It may be the real shop's.
  if (!origin && variables.ORIGIN) console.log(`Your project's ORIGIN is ${variables.ORIGIN}`);
  // The sample is not put in ORIGIN, which would change the URLs that a project's `forward` sees.
  const site = origin || variables.ORIGIN ? undefined : await serveSample();
  return startProject(project, { state, port, secrets, site });
}

/**
 * Here nothing is at stake, so the files win, and an event goes with its file.
 * @param {Api} api
 */
async function followFiles(api) {
  const files = inspectEventFiles([], { mayBeEmpty: true });
  const ids = new Set(files.filter(({ kind }) => kind === "event").map(({ id }) => id));
  for (const { id, applied } of (await api.admin("GET", "/events")).json.events) {
    if (!applied || ids.has(id)) continue;
    await api.admin("DELETE", `/events/${id}`);
    console.log(`${id}: deleted, as its file has gone`);
  }
  await apply(api, files, { overwrite: true });
}

async function serveSample() {
  const server = createServer((_, response) =>
    response.writeHead(200, { "Content-Type": "text/html" }).end(SAMPLE_PAGE),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
}
