// Talks to workerd's V8 through the DevTools protocol.

import { on, once } from "node:events";

/**
 * Returns a function that sends one command and waits for its result.
 * @param {string} address What workerd was given as `--inspector-addr`.
 * @param {string} [service] Whose isolate to inspect.
 */
export async function inspect(address, service = "worker") {
  const socket = new WebSocket(`ws://${address}/${service}`);
  await once(socket, "open", { signal: AbortSignal.timeout(10_000) });
  let lastId = 0;

  return async (/** @type {string} */ method, params = {}) => {
    const id = ++lastId;
    socket.send(JSON.stringify({ id, method, params }));
    for await (const [{ data }] of on(socket, "message", { signal: AbortSignal.timeout(60_000) })) {
      const reply = JSON.parse(data);
      if (reply.error) throw new Error(`${method}: ${reply.error.message}`);
      if (reply.id === id) return reply.result;
    }
  };
}
