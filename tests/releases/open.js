// Opens what a release left behind on the current build, as a deploy in mid-sale would.

import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createLocalJWKSet, jwtVerify } from "jose";
import { wrappedWorker } from "../support/workers/wrapped.js";
import { startShifted } from "./shifted.js";

/** The names of the recorded releases. */
export const RELEASES = globSync("*/sale.json", { cwd: import.meta.dirname }).map(dirname);
if (RELEASES.length === 0) throw new Error("No release has been recorded.");

export const recordOf = (name) =>
  JSON.parse(readFileSync(join(import.meta.dirname, name, "sale.json")));

/** A copy for the test `t` alone, whose clock starts `afterSeconds` after the release stopped. */
export async function openRelease(t, name, { afterSeconds = 5 } = {}) {
  const folder = join(import.meta.dirname, name);
  const { stoppedAt, answers, visitors, issued } = recordOf(name);
  const site = await startShifted(t, {
    worker: wrappedWorker("shifted-worker.js"),
    at: Date.parse(stoppedAt) + afterSeconds * 1000,
    objects: join(folder, "objects"),
  });

  /** A visitor with the release's cookies. `before` is what the release last told them. */
  function revive(event, before) {
    const visitor = site.anteroom.visitor(event);
    for (const cookie of before.cookies.split("; ").filter(Boolean)) {
      visitor.jar.setCookieSync(`${cookie}; Path=/`, visitor.url);
    }
    const cookie = (kind) => before.cookies.match(`anteroom_${kind}_${event}=([^;]+)`)?.[1];
    const [ticket, token = before.token] = [cookie("ticket"), cookie("token")];
    return Object.assign(visitor, { before: { ...before, ticket, token } });
  }

  return {
    ...site,
    /** What the release answered, by path. */
    answers,
    /** Its links, named tokens and audit entries. */
    issued,
    /** An event's visitors by name, in order of joining. */
    cast: (event) =>
      Object.fromEntries(
        Object.entries(visitors[event]).map(([name, before]) => [name, revive(event, before)]),
      ),
    /** The path of a file that the release served. */
    served: (file) => join(folder, "served", file),

    /** A token's claims, verified as by an origin that still has the release's public keys. */
    async verify(token, audience) {
      const options = { issuer: "anteroom", audience, currentDate: site.now() };
      return (await jwtVerify(token, createLocalJWKSet(answers["/jwks.json"]), options)).payload;
    },
  };
}
