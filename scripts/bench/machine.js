// Gives the server and the load a core each, and reads what a process uses.

import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { cpus, totalmem, type } from "node:os";
import { sum } from "./report.js";

const cores = firstAndLastCore();

/** Load generators and the origin follow, as they are this process or its children. */
export function pinToLoadCore() {
  if (cores) execFileSync("taskset", ["--all-tasks", "-cp", `${cores.load}`, `${process.pid}`]);
}

/** Put before a command, this runs it on the server's core from its first instruction. */
export const ON_SERVER_CORE = cores ? ["taskset", "-c", `${cores.server}`] : [];

export function describeMachine() {
  const { version } = createRequire(import.meta.url)("workerd/package.json");
  const hardware = `${cpus()[0].model}, ${cpus().length} cores, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  const pinning = cores ? "Server and load have a core each" : "Server and load are not pinned";
  return `${hardware}, ${type()}, workerd ${version}. ${pinning}, on loopback.`;
}

/**
 * The CPU time that a process's threads have used so far, or NaN where there is no /proc.
 * It reads the scheduler's nanoseconds, because the ticks in `stat` are 10 ms long.
 * @param {number} pid
 */
export function cpuSeconds(pid) {
  if (!existsSync(`/proc/${pid}/schedstat`)) return NaN;
  const files = readdirSync(`/proc/${pid}/task`).map((id) => `/proc/${pid}/task/${id}/schedstat`);
  return sum(files.map((file) => parseInt(readFileSync(file, "utf8")))) / 1e9;
}

/** @param {number} pid */
export function residentBytes(pid) {
  return 1024 * Number(execFileSync("ps", ["-o", "rss=", "-p", `${pid}`], { encoding: "utf8" }));
}

/** Of the cores that this process may use. Nothing, if there is one only or no taskset. */
function firstAndLastCore() {
  const { stdout } = spawnSync("taskset", ["-cp", `${process.pid}`], { encoding: "utf8" });
  const listed = stdout?.split(":")[1]?.match(/\d+/g) ?? [];
  return listed.length > 1 ? { server: listed[0], load: listed.at(-1) } : undefined;
}
