// An entry module around the release build, which runs it at another date. It runs on workerd.

import { env } from "cloudflare:workers";
import * as release from "../../../build/index.js";

export * from "../../../build/index.js";
export { default } from "../../../build/index.js";

const shiftMs = Number(env.CLOCK_SHIFT_MS);

const realNow = Date.now;
Date.now = () => realNow() + shiftMs;
globalThis.Date = new Proxy(Date, {
  construct: (RealDate, parts) => new RealDate(...(parts.length > 0 ? parts : [Date.now()])),
});

/** The runtime rings alarms by the real clock. */
function withShiftedAlarm(ObjectClass) {
  return new Proxy(ObjectClass, {
    construct(_, [state, env]) {
      const { storage } = state;
      const setAlarm = storage.setAlarm.bind(storage);
      storage.setAlarm = (at, options) => setAlarm(Number(at) - shiftMs, options);
      return new ObjectClass(state, env);
    },
  });
}

export const Board = withShiftedAlarm(release.Board);
export const CodeList = withShiftedAlarm(release.CodeList);
export const Pool = withShiftedAlarm(release.Pool);
export const Directory = withShiftedAlarm(release.Directory);
export const Notifier = withShiftedAlarm(release.Notifier);
export const Room = withShiftedAlarm(release.Room);

// Stored settings cannot name a port that changes with each run, so the origin stands in for them.
const realFetch = fetch;
globalThis.fetch = (input, init) => {
  const { hostname, pathname } = new URL(input.url ?? input);
  if (!hostname.endsWith(".invalid")) return realFetch(input, init);
  return realFetch(new Request(env.ORIGIN + pathname, new Request(input, init)));
};
