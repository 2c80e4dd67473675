// Lets `edge.js`, in another process, call this process's objects and use its cache. Any other request
// goes to the warm isolate.

/** @typedef {{fetch: typeof fetch}} Fetcher */

const caches = Reflect.get(globalThis, "caches");

export default {
  /**
   * @param {Request} request
   * @param {{warm: Fetcher} & Record<string, {getByName(name: string): Fetcher}>} env
   */
  async fetch(request, env) {
    const errand = request.headers.get("Bench-Errand");
    if (!errand) return env.warm.fetch(request);
    const { url, binding, name } = JSON.parse(errand);
    if (binding) return env[binding].getByName(name).fetch(url, request);

    const cache = await caches.open(name);
    if (request.method === "GET") {
      return (await cache.match(url)) ?? new Response(null, { status: 404 });
    }
    const headers = { "Cache-Control": request.headers.get("Cache-Control") ?? "" };
    await cache.put(url, new Response(await request.arrayBuffer(), { headers }));
    return new Response();
  },
};
