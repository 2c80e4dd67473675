// Gives the server and the load a core each, and reads what a process uses.

import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { cpus, totalmem, type } from "node:os";

/** The unit of CPU time in /proc, on every Linux. */
const TICKS_PER_SECOND = 100;

const cores = firstAndLastCore();

/** Load generators and the origin follow, as they are this process or its children. */
export const pinToLoadCore = () => pin(process.pid, cores?.load);

/** @param {number} pid */
export const pinToServerCore = (pid) => pin(pid, cores?.server);

export function describeMachine() {
  const { version } = createRequire(import.meta.url)("workerd/package.json");
  const hardware = `${cpus()[0].model}, ${cpus().length} cores, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  const pinning = cores ? "Server and load have a core each" : "Server and load are not pinned";
  return `${hardware}, ${type()}, workerd ${version}. ${pinning}, on loopback.`;
}

/**
 * The CPU time that a process has used so far, or NaN where there is no /proc.
 * @param {number} pid
 */
export function cpuSeconds(pid) {
  const file = `/proc/${pid}/stat`;
  if (!existsSync(file)) return NaN;
  const [user, system] = readFileSync(file, "utf8").split(") ")[1].split(" ").slice(11);
  return (Number(user) + Number(system)) / TICKS_PER_SECOND;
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

/**
 * @param {number} pid
 * @param {string | undefined} core
 */
function pin(pid, core) {
  if (core) execFileSync("taskset", ["--all-tasks", "-cp", core, `${pid}`]);
}
