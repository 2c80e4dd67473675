// What the build and the runtime supply to this folder's JavaScript.

declare const BUILD: string;

/** The files of public/. Keeping them out of the Wasm spares a Rust build when they change. */
declare module "#files" {
  export const files: Map<string, { text(): string; version: string }>;
}

/** Each module's bindings put their own state here, as they are imported. */
declare const __worker_init_state: { criticalError: boolean; instanceId: number };

interface PageEditor {
  prepend(text: string, options: object): unknown;
  before(text: string, options: object): unknown;
  append(text: string, options: object): unknown;
}

declare class HTMLRewriter {
  on(selector: string, handlers: { element(element: PageEditor): void }): this;
  onDocument(handlers: { end(end: PageEditor): void }): this;
  transform(response: Response): Response;
}

type Env = Record<string, unknown>;

declare var IdentityTransformStream: new () => TransformStream;

interface ObjectState {
  id: object;
  blockConcurrencyWhile(work: () => Promise<void>): Promise<void>;
  getWebSockets(): WebSocket[];
  storage: { getAlarm(): Promise<number | null>; setAlarm(at: number): Promise<void> };
}

type WasmHandlers = Record<string, (...args: unknown[]) => Promise<unknown>>;

declare module "#edge" {
  export default class Entrypoint {
    constructor(context: object, env: object);
    serve(request: Request, env: Env, context: object): Response | Promise<Response>;
    resumeLongPoll: Entrypoint["serve"];
    resumeTrip(response: Response | undefined, ...rest: unknown[]): Response | Promise<Response>;
  }
}

declare module "#objects" {
  export default class Entrypoint {
    constructor(context: object, env: object);
  }
  export const AnyObject: new (className: string, id: string, state: ObjectState, env: Env) => WasmHandlers;
}

declare module "*.wasm" {
  const module: WebAssembly.Module;
  export default module;
}
