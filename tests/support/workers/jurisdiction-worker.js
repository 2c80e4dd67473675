// An entry module around the release build, which gives workerd the jurisdictions that it lacks. It runs on workerd.

import * as release from "../../../build/index.js";

/** As on Cloudflare, one name gives another object in each jurisdiction. */
function withJurisdictions(env) {
  const adapt = (namespace) => ({
    getByName: (name, options) => namespace.getByName(name, options),
    jurisdiction: (within) => ({
      getByName: (name, options) => namespace.getByName(`${within}:${name}`, options),
    }),
  });
  const entries = Object.entries(env).map(([name, value]) => [
    name,
    value.getByName ? adapt(value) : value,
  ]);
  return Object.fromEntries(entries);
}

const adapted = (ObjectClass) =>
  new Proxy(ObjectClass, {
    construct: (_, [state, env]) => new ObjectClass(state, withJurisdictions(env)),
  });

export const Board = adapted(release.Board);
export const BoardRelay = adapted(release.BoardRelay);
export const CodeList = adapted(release.CodeList);
export const Directory = adapted(release.Directory);
export const Notifier = adapted(release.Notifier);
export const Pool = adapted(release.Pool);
export const Relay = adapted(release.Relay);
export const Room = adapted(release.Room);

export default {
  fetch: (request, env, context) => release.default.fetch(request, withJurisdictions(env), context),
};
