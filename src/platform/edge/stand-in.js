// The answers to requests that a restart of the Wasm cut short.

import { keepPrivate } from "./streaming.js";

/**
 * Returns the origin's response if the request was forwarded, since that may confirm an order.
 * Otherwise it returns a 503.
 *
 * A release that the origin asks for is not made, so that session runs out by itself.
 * @param {Request & {originResponse?: Promise<Response>}} request See `streaming.js`.
 * @param {Env} env
 */
export async function answerWithoutWasm(request, { ORIGIN }) {
  const response = await request.originResponse?.catch(() => undefined);
  if (!response) return unavailable({ reload: request.method === "GET" });
  const copy = keepPrivate(new Response(response.body, response));
  copy.headers.delete("anteroom-release");
  // An origin that names its own address would send the visitor round the gate.
  const target = URL.parse(copy.headers.get("location") ?? "");
  if (ORIGIN && target?.origin === new URL(ORIGIN).origin) {
    copy.headers.set("location", target.href.slice(target.origin.length).replace(/^\/+/, "/"));
  }
  return copy;
}

/**
 * Returns the same problem as `answer.rs` writes. With `reload`, a browser that shows it as a page
 * tries again by itself, so that its visitor does not miss their turn.
 */
export function unavailable({ reload = false } = {}) {
  const problem = { status: 503, code: "unavailable", detail: "the Worker restarted; try again" };
  const seconds = String(1 + Math.floor(Math.random() * 4));
  const headers = {
    "content-type": "application/problem+json",
    "cache-control": "no-store",
    "retry-after": seconds,
    ...(reload && { refresh: seconds }),
  };
  return new Response(JSON.stringify(problem), { status: 503, headers });
}
