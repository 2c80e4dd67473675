// Runs the Worker on this machine, with the project's events.

import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { runInForeground } from "../scripts/lib/foreground.js";
import { localSecrets } from "../scripts/lib/secrets.js";
import { startWorkerd } from "../scripts/lib/workerd.js";
import { Api, isWebUrl } from "./api.js";
import { Fault } from "./fault.js";
import { apply } from "./settings/commands.js";
import { FOLDER, readEventFiles } from "./settings/files.js";

const SAMPLE_PAGE = `<!doctype html><html lang="en"><title>Sample site</title><h1>This is your site</h1>
<p><a href="/tickets/">Ask for tickets</a>, here and in a private window. To guard a real site, give <code>--origin</code>.`;

/** @param {{origin?: string, port: number, state: string}} options */
export async function dev({ origin, port, state }) {
  if (origin && !isWebUrl(origin))
    throw new Fault("--origin must be a URL, such as http://127.0.0.1:3000");
  const { file, ...secrets } = localSecrets(state);
  const env = { ...secrets, ORIGIN: origin ?? (await serveSample()) };
  const runtime = await startWorkerd({ state, port, env }).catch((error) => {
    throw new Fault(error.message);
  });
  runInForeground(runtime);
  if (existsSync(FOLDER)) await followFiles(new Api(runtime.url, secrets.ADMIN_TOKEN));
  console.log(`Anteroom is listening on ${runtime.url}`);
  console.log(`Its dashboard is at /_anteroom/admin/, and takes the ADMIN_TOKEN in ${file}`);
}

/**
 * Here nothing is at stake, so the files win, and an event goes with its file.
 * @param {Api} api
 */
async function followFiles(api) {
  const files = readEventFiles([]);
  const ids = new Set(files.map(({ id }) => id));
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
