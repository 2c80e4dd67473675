// A small board beside a large one: what an update, a viewer and each bulk operation cost.

import { setTimeout as sleep } from "node:timers/promises";
import { BOARD, BOARD_PATH, startBoard } from "../clients/board.js";
import { API, repeat } from "../clients/client.js";
import { figure, median, progress, spread, sum, table } from "../report.js";
import { settings } from "../settings.js";
import { wrk } from "../wrk.js";

/** @typedef {import("../clients/board.js").Board} Board */
/** @typedef {import("../wrk.js").Run} Run */

const FEW_VIEWERS = 20;
/** Several writes between two of a relay's calls, so that each call has news. */
const WRITE_EVERY_MS = 50;
const SETTLE_MS = 1000;
const RETRY_MS = 20;
const GIVE_UP_MS = 120_000;

export async function boards() {
  const pair = [await startBoard(settings.smallBoard), await startBoard(settings.largeBoard)];
  /** @type {(string | number)[][]} */
  const rows = [];
  /** @type {(name: string, measure: (board: Board) => Promise<string | number>) => Promise<void>} */
  async function measureEach(name, measure) {
    const figures = [await measure(pair[0]), await measure(pair[1])];
    rows.push([name, ...figures]);
    progress(`${name}: ${figures.join(", ")}`);
  }

  await measureEach("Import, ms", (board) => timed(board.fill));
  await measureEach("Wasm MiB after the import", wasmMebibytes);
  const updates = await compareUpdates(pair);
  const viewers = await compareViewers(pair[1]);
  await measureEach("Export, ms", exportAll);
  await measureEach("First update after a restart, ms", async ({ server, update }) => {
    await server.restart();
    return timed(update);
  });
  await measureEach("Wasm MiB after the restart", wasmMebibytes);
  await measureEach("A ranked event, until a join succeeds, ms", (it) => timed(() => rank(it)));

  const sizes = pair.map(({ members }) => `${figure(members)} members`);
  return [...updates, table(["Measure", ...sizes], rows), ...viewers];
}

/** @param {Board[]} pair The small board, then the large one. */
async function compareUpdates(pair) {
  const { pairs, duration, warmUp, connections } = settings;
  /** @param {number} seconds */
  async function round(seconds) {
    const runs = [];
    for (const board of pair) runs.push(await wrk(board.load(seconds), { seconds }));
    progress(`updates: ${runs.map(({ rate }) => `${figure(rate)}/s`).join(", ")}`);
    return runs;
  }

  const warming = await round(warmUp);
  /** @type {Run[][]} */
  const rounds = [];
  while (rounds.length < pairs) rounds.push(await round(duration));

  const cpuMicros = (/** @type {Run} */ { busy, rate }) => (1e6 * busy) / rate;
  const rows = pair.map(({ members }, side) => [
    members,
    median(rounds.map((runs) => runs[side].rate)),
    median(rounds.map((runs) => cpuMicros(runs[side]))),
    sum([warming, ...rounds].map((runs) => runs[side].failed)),
  ]);
  const cpu = spread(rounds.map(([small, large]) => cpuMicros(large) / cpuMicros(small)));
  const time = spread(rounds.map(([small, large]) => small.rate / large.rate));
  return [
    `Medians of ${pairs} pairs of ${duration} s, with ${connections} connections on each side.`,
    table(["Members", "Updates/s", "Server CPU per update, µs", "Failed"], rows),
    `On the large board an update costs ${cpu} in CPU, and ${time} in time. Target: under 2×.`,
  ];
}

/** @param {Board} board */
async function compareViewers(board) {
  const rows = [];
  for (const count of [FEW_VIEWERS, settings.viewers]) {
    const sockets = await repeat(count, board.watch);
    await sleep(SETTLE_MS);
    rows.push([count, ...(await ratesWhileWriting(board))]);
    for (const socket of sockets) socket.terminate();
  }
  const headings = ["Viewers", "Writes/s", "Board calls/s, less the writes", "Messages/s"];
  return ["Each viewer follows their own rank on the large board.", table(headings, rows)];
}

/** @param {Board} board */
async function ratesWhileWriting(board) {
  const before = await board.stats();
  const started = performance.now();
  let writes = 0;
  for (; performance.now() < started + 1000 * settings.duration; writes++) {
    await Promise.all([board.update(), sleep(WRITE_EVERY_MS)]);
  }
  const after = await board.stats();
  const seconds = (performance.now() - started) / 1000;
  // Less the call that asks, too.
  const calls = after.boardCalls - before.boardCalls - writes - 1;
  return [writes, calls, after.messages - before.messages].map((count) => count / seconds);
}

/** @param {Board} board */
function exportAll({ server, members }) {
  return timed(async () => {
    const rows = (await server.admin(`${BOARD_PATH}/scores`)).trimEnd().split("\n").length - 1;
    if (rows !== members) throw new Error(`exported ${rows} of ${members} members`);
  });
}

/**
 * Orders an event by the board, and joins as soon as it has its copy.
 * @param {Board} board
 */
async function rank({ server, secret, invite }) {
  const giveUpAt = performance.now() + GIVE_UP_MS;
  const opensAt = new Date(Date.now() + 3_600_000).toISOString();
  const ranked = { order: "ranked", board: BOARD, invites: { secret }, opensAt };
  await server.createEvent(BOARD, { ratePerMinute: 0, ...ranked });

  const body = JSON.stringify({ invite: await invite() });
  for (;;) {
    const join = await fetch(`${server.url}${API}/events/${BOARD}/join`, { method: "POST", body });
    const text = await join.text();
    if (join.ok) return;
    if (join.status !== 503 || performance.now() > giveUpAt) throw new Error(`join: ${text}`);
    await sleep(RETRY_MS);
  }
}

/** @param {Board} board */
async function wasmMebibytes(board) {
  return figure((await board.wasmBytes()) / 2 ** 20, 1);
}

/** @param {() => Promise<unknown>} task */
async function timed(task) {
  const started = performance.now();
  await task();
  return Math.round(performance.now() - started);
}
