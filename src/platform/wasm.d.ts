// What the build and the runtime supply to this folder's JavaScript.

declare const PUBLIC_FILES: Record<string, { text: string; version: string }>;

declare const __worker_init_state: { criticalError: boolean; instanceId: number };

interface Env {
  ORIGIN?: string;
}

interface ExecutionContext {
  waitUntil(work: Promise<unknown>): void;
}

interface ObjectState {
  getWebSockets(): WebSocket[];
  storage: { getAlarm(): Promise<number | null>; setAlarm(at: number): Promise<void> };
}

type WasmHandlers = Record<string, (...args: unknown[]) => Promise<unknown>>;

declare module "#wasm" {
  export default class Entrypoint {
    constructor(context: object, env: object);
    serve(request: Request, env: Env, context: object): Response | Promise<Response>;
    keepPrivate(response: Response): Response;
    measure(event: string, id: number, visitor: number | undefined, sentAt: number, status: number | undefined): boolean;
    finish(
      response: Response | undefined,
      event: string | undefined,
      ...request: Parameters<Entrypoint["serve"]>
    ): Response | Promise<Response>;
  }
  export type ObjectClass = new (state: ObjectState, env: Env) => WasmHandlers;
  export const BoardObject: ObjectClass;
  export const BoardRelayObject: ObjectClass;
  export const DirectoryObject: ObjectClass;
  export const NotifierObject: ObjectClass;
  export const RelayObject: ObjectClass;
  export const RoomObject: ObjectClass;
}

declare module "*.wasm" {
  const module: WebAssembly.Module;
  export default module;
}
