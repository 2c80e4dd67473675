// `make dev`: the Worker in front of the demo shop, with one event guarding its tickets, and a board.

import { once } from "node:events";
import { createServer } from "node:http";
import { createShop } from "../examples/shop/shop.js";
import { runInForeground } from "./lib/foreground.js";
import { localSecrets } from "./lib/secrets.js";
import { startWorkerd } from "./lib/workerd.js";

const EVENT = "demo";
const SETTINGS = {
  title: "Midnight Orchard, live",
  routes: ["/tickets/*"],
  ratePerMinute: 120,
  maxActive: 40,
  // The demo's queue is short, so its visitors have no reason to sleep for a minute.
  poll: { minMs: 1000, maxMs: 4000 },
};

const BOARD = "league";
const SCORES = `member,name,score
otters,Clockwork Otters,1250
herons,Paper Herons,980
newts,Moonlit Newts,715`;

const state = process.env.STATE || ".state/dev";
const { file, ADMIN_TOKEN, SIGNING_KEYS } = localSecrets(state);

// Each needs the other's address, so the shop takes a port first and gets its handler afterwards.
const shop = createServer().listen(0, "127.0.0.1");
await once(shop, "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (shop.address());

const runtime = await startWorkerd({
  state,
  port: Number(process.env.PORT || 8787),
  env: { ADMIN_TOKEN, SIGNING_KEYS, ORIGIN: `http://127.0.0.1:${port}` },
});
runInForeground(runtime);

const api = `${runtime.url}/_anteroom/v1`;

const authorization = { Authorization: `Bearer ${ADMIN_TOKEN}` };

/** @type {(path: string) => Promise<any>} */
const read = async (path) =>
  (await fetch(`${api}/admin/${path}`, { headers: authorization })).json();

/**
 * A real shop knows its events. This one follows the dashboard, so that any event can be tried on it.
 * @param {string} path
 * @returns {Promise<import("../examples/shop/shop.js").Guard>}
 */
async function guardOf(path) {
  /** @type {{event: string | null, covering: {event: string, sessionsGoOn: boolean}[]}} */
  const { event, covering } = await read(`guard?url=${path}`);
  // While no event is in force, the gate's token names one of those that cover the page.
  const counts = covering.filter((cover) => !event || cover.event === event || cover.sessionsGoOn);
  const events = counts.map((cover) => cover.event);
  return { event: event ?? EVENT, events: events.length > 0 ? events : [EVENT] };
}
shop.on("request", createShop({ anteroomUrl: runtime.url, guardOf }));

/**
 * Makes a part of the demo, and returns whether it did. What is there already, or in its way, is the developer's own.
 * @type {(method: string, path: string, body: string, type?: string) => Promise<boolean>}
 */
async function seed(method, path, body, type = "application/json") {
  const headers = { ...authorization, "Content-Type": type, "If-None-Match": "*" };
  const response = await fetch(`${api}/admin/${path}`, { method, headers, body });
  if (response.ok || [409, 412].includes(response.status)) return response.ok;
  throw new Error(`The demo's ${path} was refused: ${await response.text()}`);
}

await seed("PUT", `events/${EVENT}`, JSON.stringify(SETTINGS));
if (await seed("PUT", `boards/${BOARD}`, JSON.stringify({ title: "Demo league" }))) {
  await seed("POST", `boards/${BOARD}/scores`, SCORES, "text/csv");
}

console.log(`
Open ${runtime.url}/ then press "Add a crowd" and pick a ticket.

  Dashboard    ${runtime.url}/_anteroom/admin/
  Demo board   ${api}/boards/${BOARD}/page
  Admin API    ${api}/admin/events
  Admin token  ADMIN_TOKEN in ${file}

Ctrl-C stops everything.`);
