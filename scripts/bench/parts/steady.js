// Holds a steady rate of polls, then raises it in steps until it breaks.

import { k6 } from "../k6.js";
import { pollLoad } from "../loads.js";
import { cpuSeconds } from "../machine.js";
import { figure, percent, progress, table } from "../report.js";
import { startAnteroom } from "../servers.js";
import { settings } from "../settings.js";
import { wrk } from "../wrk.js";

const MAX_P95_MS = 100;
const MIN_SENT = 0.99;
/** A server that used less of its core than this was not what broke. */
const SATURATED = 0.85;
const MAX_STEPS = 20;

export async function steady() {
  const { steadyRate, steadyDuration, warmUp, duration } = settings;
  const load = await pollLoad(await startAnteroom());
  await wrk(load, { seconds: warmUp });

  let last = await hold(load, steadyRate, steadyDuration);
  const steps = [last];
  while (last.held && steps.length < MAX_STEPS) {
    last = await hold(load, last.rate + steadyRate, duration);
    steps.push(last);
  }
  const flatOut = await wrk(load, { seconds: duration });

  const rows = steps.map(({ rate, seconds, sent, failed, p95, busy, held }) => {
    return [rate, seconds, sent, failed, figure(p95, 1), percent(busy), held ? "yes" : "no"];
  });
  return [
    `Target: ${figure(steadyRate)} polls/s with no failures. A rate holds if no poll fails, ` +
      `p95 is under ${MAX_P95_MS} ms and ${percent(MIN_SENT)} of the polls are sent.`,
    table(["Polls/s", "Seconds", "Sent", "Failed", "p95, ms", "Server CPU", "Held"], rows),
    `${verdict(last)} Flat out under wrk, the server answered ${figure(flatOut.rate)} polls/s ` +
      `and ${flatOut.failed} failed.`,
  ];
}

/**
 * @param {import("../wrk.js").Load} load
 * @param {number} rate
 * @param {number} seconds
 */
async function hold({ server, path, cookies }, rate, seconds) {
  progress(`${figure(rate)} polls/s for ${seconds} s`);
  const cpuBefore = cpuSeconds(server.pid);
  /** @type {{sent: number, failed: number, p95: number}[]} */
  const [{ sent, failed, p95 }] = await k6("steady", {
    url: server.url + path,
    cookies,
    rate,
    seconds,
  });
  const busy = (cpuSeconds(server.pid) - cpuBefore) / seconds;
  const held = failed === 0 && p95 < MAX_P95_MS && sent >= MIN_SENT * rate * seconds;
  return { rate, seconds, sent, failed, p95, busy, held };
}

/** @param {Awaited<ReturnType<typeof hold>>} lastStep */
function verdict({ held, rate, failed, busy }) {
  if (held) return "Every rate held.";
  const broke = `It broke at ${figure(rate)} polls/s`;
  return failed === 0 && busy < SATURATED
    ? `${broke} with the server's core to spare, so the limit is k6 or the machine.`
    : `${broke}, and the limit is the server's.`;
}
