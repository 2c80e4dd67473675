// The types of `anteroom/worker`. docs/guides/own-worker.md shows them in use.

declare global {
  /** This merges with Cloudflare's own declaration, in a project that has it. */
  interface ExecutionContext {
    waitUntil(promise: Promise<unknown>): void;
  }
}

/**
 * Answers a request that the gate has let through, or that no event guards. `request` is what the origin would get,
 * with any token in `Anteroom-Token`. If this throws, or gives no `Response`, the visitor gets a 502.
 */
export type Forward<Env = unknown> = (
  request: Request,
  env: Env,
  ctx: ExecutionContext,
) => Response | Promise<Response>;

export interface WorkerOptions<Env = unknown> {
  /** Called in place of the fetch to the origin, after the gate. */
  forward?: Forward<Env>;
}

export interface AnteroomWorker<Env = unknown> {
  /** Pass on the runtime's own `env`. Anteroom drops what it has cached whenever it is given another object. */
  fetch(request: Request, env: Env, ctx: ExecutionContext): Response | Promise<Response>;
}

/** Makes a Worker that has Anteroom's routes and its gate. */
export function createWorker<Env = unknown>(options?: WorkerOptions<Env>): AnteroomWorker<Env>;

/** The Worker that forwards to the origin. */
declare const worker: AnteroomWorker;
export default worker;

/** A Durable Object that only Anteroom calls. The main module must export all seven, under these names. */
declare class AnteroomObject {
  constructor(state: object, env: unknown);
  fetch(request: Request): Response | Promise<Response>;
}

export class Board extends AnteroomObject {}
export class BoardRelay extends AnteroomObject {}
export class CodeList extends AnteroomObject {}
export class Pool extends AnteroomObject {}
export class Directory extends AnteroomObject {}
export class Notifier extends AnteroomObject {}
export class Relay extends AnteroomObject {}
export class Room extends AnteroomObject {}
