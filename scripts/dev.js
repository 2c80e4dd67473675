// `make dev`: the Worker in front of the demo shop, with one event guarding its tickets.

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
shop.on("request", createShop({ anteroomUrl: runtime.url, event: EVENT }));

const eventUrl = `${runtime.url}/_anteroom/v1/admin/events/${EVENT}`;
const response = await fetch(eventUrl, {
  method: "PUT",
  headers: { Authorization: `Bearer ${ADMIN_TOKEN}`, "Content-Type": "application/json" },
  body: JSON.stringify(SETTINGS),
});
if (!response.ok) throw new Error(`The demo event was refused: ${await response.text()}`);

console.log(`
Open ${runtime.url}/ then press "Add a crowd" and pick a ticket.

  Dashboard    ${runtime.url}/_anteroom/admin/
  Admin API    ${eventUrl}
  Admin token  ADMIN_TOKEN in ${file}

Ctrl-C stops everything.`);
