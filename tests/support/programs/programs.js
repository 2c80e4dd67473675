// Runs other people's programs, such as nginx, beside a test. `make test` puts them on PATH.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { promisify } from "node:util";
import { ROOT } from "../../../scripts/lib/project.js";
import { eventually } from "../eventually.js";

/** Resolves to what the program printed. If it fails, so does this, with that in the message. */
export async function run([program, ...args], { env, input, cwd = ROOT } = {}) {
  const running = promisify(execFile)(program, args, { cwd, env: { ...process.env, ...env } });
  running.child.stdin.end(input);
  const { stdout } = await running.catch((error) => {
    throw new Error(`${program} failed (${error.code}):\n${error.stdout}${error.stderr}`);
  });
  return stdout;
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

async function isListening(port) {
  const socket = connect(port, "127.0.0.1");
  const connected = await once(socket, "connect").catch(() => false);
  socket.destroy();
  return Boolean(connected);
}

/** Starts a server with `port` in its variable PORT, and resolves once it listens there. */
export async function startServer([program, ...args], { env, port } = {}) {
  port ??= await freePort();
  const child = spawn(program, args, { cwd: ROOT, env: { ...process.env, ...env, PORT: port } });
  await once(child, "spawn");
  const closed = once(child, "close");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));

  const hasEnded = () => (child.exitCode ?? child.signalCode) !== null;
  await eventually(() => hasEnded() || isListening(port), { intervalMs: 20 });
  if (hasEnded()) throw new Error(`${program} ended:\n${output}`);
  return {
    url: `http://127.0.0.1:${port}`,
    /** Everything that it has printed so far. */
    output: () => output,
    async stop() {
      child.kill();
      await closed;
    },
  };
}
