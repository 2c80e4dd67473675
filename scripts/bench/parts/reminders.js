// What pending reminders cost: rows read by each wake-up, and the CPU time of polls and joins.

import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { API, EVENT, getTicket, repeat } from "../clients/client.js";
import { alternate, warmUp } from "../compare.js";
import { joinLoad, pollLoad } from "../loads.js";
import { figure, progress, ratio, table } from "../report.js";
import { ORIGIN, startAnteroom } from "../servers.js";
import { settings } from "../settings.js";

/** @typedef {import("../servers.js").Anteroom} Anteroom */

/** Spans several of the Notifier's looks. */
const WATCH_MS = 3000;

export async function reminders() {
  const [server, plain] = [await startAnteroom(), await startAnteroom()];
  const joins = await joinLoad(server);
  const [polls, plainPolls] = await Promise.all([pollLoad(server), pollLoad(plain)]);
  const webhook = { url: ORIGIN, secret: `whsec_${randomBytes(32).toString("base64")}` };
  await server.createEvent(EVENT, { ratePerMinute: 0, webhook });

  const started = performance.now();
  await repeat(settings.reminders, () => subscribe(server));
  const rate = settings.reminders / ((performance.now() - started) / 1000);
  progress(`${figure(settings.reminders)} reminders are pending`);
  // The newest reminders have yet to be filed by place.
  await sleep(WATCH_MS);

  const before = await server.deliveries(EVENT);
  await sleep(WATCH_MS);
  const after = await server.deliveries(EVENT);
  const wakeUps = after.wakeUps - before.wakeUps;
  const rows = [
    ["Reminders pending", after.reminders],
    ["Joins with a contact, a second", rate],
    ["Wake-ups watched, with nothing due", wakeUps],
    ["Rows read per wake-up", figure((after.rowsRead - before.rowsRead) / wakeUps, 1)],
    ["A poll's CPU time ÷ that with no reminders", await cpuRatio([polls, plainPolls])],
    ["The same for a join", await cpuRatio([joins, { ...joins, server: plain }])],
  ];
  return [table(["Measure", "Result"], rows)];
}

/** @param {import("../wrk.js").Load[]} pair */
async function cpuRatio(pair) {
  for (const load of pair) await warmUp(load);
  const [first, second] = await alternate(pair);
  return `${ratio(first.cpu, second.cpu)}, with ${first.failed + second.failed} failed`;
}

/** @param {Anteroom} server */
async function subscribe(server) {
  const response = await fetch(`${server.url}${API}/events/${EVENT}/notify`, {
    method: "POST",
    headers: { "Anteroom-Ticket": await getTicket(server) },
    body: JSON.stringify({ contact: "visitor@example.com" }),
  });
  if (!response.ok) throw new Error(`notify: ${response.status} ${await response.text()}`);
}
