// Admissions a second through one Room: polls that each start a session, and get its token.

import { EVENT, STATUS_PATH } from "../clients/client.js";
import { ticketCookies } from "../loads.js";
import { median, progress, sum, table } from "../report.js";
import { startAnteroom } from "../servers.js";
import { settings } from "../settings.js";
import { wrk } from "../wrk.js";

export async function admissions() {
  const { tickets, joinConnections: connections, pairs } = settings;
  const server = await startAnteroom();
  await server.createEvent(EVENT, { ratePerMinute: 0 });

  const runs = [];
  while (runs.length <= pairs) {
    const before = await server.admit(EVENT, tickets);
    const cookies = await ticketCookies(server, tickets);
    const run = await wrk(
      { server, method: "GET", path: STATUS_PATH, connections, cookies },
      { requests: tickets },
    );
    const admitted = (await server.stats(EVENT)).admitted - before.admitted;
    runs.push({ ...run, rate: (run.rate * admitted) / run.succeeded, missing: tickets - admitted });
    progress(`${admitted} admitted`);
  }

  const warm = runs.slice(1);
  const row = [
    median(warm.map(({ rate }) => rate)),
    median(warm.map(({ cpuMicroseconds }) => cpuMicroseconds)),
    sum(runs.map(({ missing }) => missing)),
  ];
  return [
    `Medians of ${pairs} crowds of ${tickets}, with ${connections} connections.`,
    table(["Admissions/s", "CPU, µs each", "Not admitted"], [row]),
  ];
}
