// The release build, with one more route that reports the size of its Wasm memory.

// The meter has to be in place before the build makes its instance.
import { reportMemory } from "./wasm-meter.js";

// Named indirectly, so that checking types needs no build.
const RELEASE = "../../../build/index.js";
const release = await import(RELEASE);

export const { Board, BoardRelay, CodeList, Directory, Notifier, Pool, Relay, Room } = release;

export default {
  /** @type {(request: Request, env: unknown, context: unknown) => Response | Promise<Response>} */
  fetch(request, env, context) {
    if (request.url.endsWith("/_wasm")) return reportMemory();
    return release.default.fetch(request, env, context);
  },
};
