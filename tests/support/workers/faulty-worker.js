// An entry module around the release build, whose objects misbehave when told to. It runs on workerd.

import edge, * as release from "../../../build/index.js";

const CONTROL_PATH = "/_faults";

/** The fault of each class. Locally, the edge and all objects share one isolate, and so this. */
let faults;
/** How many calls are hanging now. */
let hanging = 0;

const FAULTS = {
  none: (request, serve) => serve(request),

  errors() {
    throw new Error("injected fault");
  },

  /** The call arrives once the fault is lifted, however long ago its caller gave up. */
  async hangs(request, serve, isLifted) {
    const body = await request.text();
    hanging += 1;
    while (!isLifted()) await new Promise((resolve) => setTimeout(resolve, 10));
    hanging -= 1;
    return serve(new Request(request.url, { method: "POST", body }));
  },

  async losesReplies(request, serve) {
    await serve(request);
    throw new Error("injected fault");
  },

  async hangsOnSettings(request, serve, isLifted) {
    return FAULTS[(await hasSettings(request)) ? "hangs" : "none"](request, serve, isLifted);
  },

  async errorsOnSettings(request, serve) {
    return FAULTS[(await hasSettings(request)) ? "errors" : "none"](request, serve);
  },

  hearsUnknownMessages: (request, serve) => serve(new Request(request, { body: '"unknown"' })),
};

/** Whether the call is the Directory's, with new settings. */
async function hasSettings(request) {
  return "configure" in (await request.clone().json());
}

function faulty(name) {
  return class {
    #object;

    constructor(state, env) {
      faults ??= JSON.parse(env.FAULTS);
      this.#object = new release[name](state, env);
    }

    fetch(request) {
      const fault = faults[name] ?? "none";
      const serve = (call) => this.#object.fetch(call);
      return FAULTS[fault](request, serve, () => faults[name] !== fault);
    }

    alarm() {
      return this.#object.alarm();
    }

    webSocketMessage(...details) {
      return this.#object.webSocketMessage(...details);
    }

    webSocketClose(...details) {
      return this.#object.webSocketClose(...details);
    }

    webSocketError(...details) {
      return this.#object.webSocketError(...details);
    }
  };
}

export const Board = faulty("Board");
export const BoardRelay = faulty("BoardRelay");
export const CodeList = faulty("CodeList");
export const Pool = faulty("Pool");
export const Directory = faulty("Directory");
export const Notifier = faulty("Notifier");
export const Relay = faulty("Relay");
export const Room = faulty("Room");

export default {
  async fetch(request, env, context) {
    if (!request.url.endsWith(CONTROL_PATH)) return edge.fetch(request, env, context);
    if (request.method === "PUT") faults = await request.json();
    return Response.json({ hanging });
  },
};
