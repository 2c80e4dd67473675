// The compressed size of the release build, and its cold start beside the floor's.

import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { gzipSync } from "node:zlib";
import { builtWorker } from "../../lib/project.js";
import { API, call } from "../clients/client.js";
import { figure, median, sum, table } from "../report.js";
import { startAnteroom, startBaseline } from "../servers.js";
import { settings } from "../settings.js";

export async function size() {
  const files = builtWorker().modules.map((file) => {
    const content = readFileSync(file);
    return { name: basename(file), bytes: content.length, gzipped: gzipSync(content).length };
  });
  const sizes = [
    ...files.map(({ name, bytes, gzipped }) => [name, bytes, gzipped, ""]),
    ["Total", sum(files.map((f) => f.bytes)), sum(files.map((f) => f.gzipped)), "under 2,500,000"],
  ];

  const startFloor = () => startBaseline("floor");
  // Node loads its HTTP client on first use, which must not count against a server.
  await coldStart(startFloor);
  const [ours, floors] = /** @type {number[][][]} */ ([[], []]);
  while (ours.length < settings.pairs) {
    ours.push(await coldStart(startAnteroom));
    floors.push(await coldStart(startFloor));
  }
  const starts = Object.entries({ Anteroom: ours, Floor: floors }).map(([name, runs]) => [
    name,
    ...[0, 1].map((stage) => figure(median(runs.map((run) => run[stage])), 1)),
  ]);

  return [
    table(["File", "Bytes", "Gzipped", "Target"], sizes),
    `Medians of ${settings.pairs} cold starts. The first request is for the public keys.`,
    table(["Server", "Launch to listening, ms", "Listening to first answer, ms"], starts),
  ];
}

/**
 * Times both stages, as workerd loads the modules before it listens.
 * @param {() => Promise<import("../servers.js").Runtime>} start
 */
async function coldStart(start) {
  const launched = performance.now();
  const server = await start();
  const listening = performance.now();
  await call(`${server.url}${API}/jwks.json`);
  const answered = performance.now();
  await server.kill();
  return [listening - launched, answered - listening];
}
