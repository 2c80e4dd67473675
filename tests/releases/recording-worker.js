// The entry module for a recording: a build at another date, whose Rooms can be cut off.

import edge, * as shifted from "../support/shifted-worker.js";

export * from "../support/shifted-worker.js";

/** Locally, the edge and all objects share one isolate, and so this. */
let isCutOff = false;

export class Room {
  #room;

  constructor(state, env) {
    this.#room = new shifted.Room(state, env);
  }

  fetch(request) {
    if (isCutOff) throw new Error("injected fault");
    return this.#room.fetch(request);
  }

  alarm() {
    return this.#room.alarm();
  }
}

export default {
  fetch(request, env, context) {
    if (!request.url.endsWith("/_cut-off-rooms")) return edge.fetch(request, env, context);
    isCutOff = true;
    return new Response();
  },
};
