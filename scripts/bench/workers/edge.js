// A build whose objects and cache are in another process, behind `bridge.js`.

// The meter has to be in place before the build makes its instance.
import { reportMemory } from "./wasm-meter.js";

// Named indirectly, so that checking types needs no build.
const RELEASE = "../../../build/index.js";
const release = await import(RELEASE);

/** @typedef {{BRIDGE: string, OBJECTS: string}} Env */

/** @type {Env | undefined} */
let bridgedEnv;

/**
 * Gives the isolate the other process's cache, and returns a copy of `env` with its objects.
 * @param {Env} env
 */
function bridge(env) {
  /** @type {(errand: object, method: string, message?: Request | Response) => Promise<Response>} */
  async function send(errand, method, message) {
    const headers = new Headers(message?.headers);
    headers.set("Bench-Errand", JSON.stringify(errand));
    return fetch(env.BRIDGE, { method, headers, body: await message?.arrayBuffer() });
  }

  Reflect.get(globalThis, "caches").open = async (/** @type {string} */ name) => ({
    /** @param {string} url */
    async match(url) {
      const entry = await send({ name, url }, "GET");
      return entry.ok ? entry : undefined;
    },
    /** @type {(url: string, entry: Response) => Promise<unknown>} */
    put: (url, entry) => send({ name, url }, "PUT", entry),
  });

  const namespace = (/** @type {string} */ binding) => ({
    getByName: (/** @type {string} */ name) => ({
      fetch: (/** @type {Request} */ call) => send({ binding, name, url: call.url }, "POST", call),
    }),
  });
  const objects = env.OBJECTS.split(",").map((binding) => [binding, namespace(binding)]);
  return { ...env, ...Object.fromEntries(objects) };
}

export default {
  /** @type {(request: Request, env: Env, context: unknown) => Response | Promise<Response>} */
  fetch(request, env, context) {
    if (request.url.endsWith("/_wasm")) return reportMemory();
    bridgedEnv ??= bridge(env);
    return release.default.fetch(request, bridgedEnv, context);
  },
};
