// What the build supplies to entry.js.

declare const PUBLIC_FILES: Record<string, string>;

declare module "#wasm" {
  export default class Entrypoint {
    constructor(context: object, env: object);
    serve(request: Request, env: object, context: object): Response | Promise<Response>;
  }
  export class Board {}
  export class BoardRelay {}
  export class Directory {}
  export class Notifier {}
  export class Relay {}
  export class Room {}
}
