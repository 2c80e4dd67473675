// An entry module around a build, for objects of the network. It notes calls, and fails them when told.
// It runs on workerd.

import { atADistance, tick } from "./world.js";
import * as build from "../../../build/index.js";

/** One way, between objects that were made in one region. */
const HOP_MS = 5;

/**
 * Each is `{to, name, caller, locationHint, inFlight}`: the object's class and name, an isolate's
 * name or an object's class, and how many calls that caller had open.
 */
const calls = [];

/** How many more calls are to fail, by class. */
let failures = {};

function networked(to) {
  class Networked {
    constructor(state, env) {
      tick();
      this.object = new build[to](state, atADistance(env, to, HOP_MS));
    }

    async fetch(request) {
      if (failures[to]-- > 0) throw new Error("injected fault");
      const call = { to, ...JSON.parse(request.headers.get("Test-Call")) };
      if (request.headers.has("anteroom-opening")) {
        tick();
        calls.push(call);
        return this.object.fetch(request);
      }
      const body = await request.text();
      tick();
      const response = await this.object.fetch(new Request(request, { body }));
      calls.push(call);
      return new Response(await response.text(), response);
    }
  }
  for (const handler of ["alarm", "webSocketMessage", "webSocketClose", "webSocketError"]) {
    Networked.prototype[handler] = function (...details) {
      tick();
      return this.object[handler](...details);
    };
  }
  return Networked;
}

export const Board = networked("Board");
export const BoardRelay = networked("BoardRelay");
export const CodeList = networked("CodeList");
export const Pool = networked("Pool");
export const Directory = networked("Directory");
export const Notifier = networked("Notifier");
export const Relay = networked("Relay");
export const Room = networked("Room");

export default {
  async fetch(request) {
    const { takeCalls, failCalls } = await request.json();
    failures = failCalls ?? failures;
    return Response.json(takeCalls ? calls.splice(0) : []);
  },
};
