// The entry module for a recording: a build at another date, whose Rooms and audit log can be cut off.

import edge, * as shifted from "../support/workers/shifted-worker.js";

export * from "../support/workers/shifted-worker.js";

/** The paths that have been asked for. Locally, the edge and all objects share one isolate, and so this. */
const cuts = new Set();

/** A class of object that fails the calls for which `isCutOff` says so. */
function cutOff(ObjectClass, isCutOff) {
  return class {
    #object;

    constructor(state, env) {
      this.#object = new ObjectClass(state, env);
    }

    async fetch(request) {
      if (await isCutOff(request)) throw new Error("injected fault");
      return this.#object.fetch(request);
    }

    alarm() {
      return this.#object.alarm();
    }
  };
}

export const Room = cutOff(shifted.Room, () => cuts.has("/_cut-off-rooms"));
export const Directory = cutOff(
  shifted.Directory,
  async (request) => cuts.has("/_cut-off-audit") && "record" in (await request.clone().json()),
);

export default {
  fetch(request, env, context) {
    const { pathname } = new URL(request.url);
    if (!pathname.startsWith("/_cut-off-")) return edge.fetch(request, env, context);
    cuts.add(pathname);
    return new Response();
  },
};
