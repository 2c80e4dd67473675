// A shop that is itself a Worker, and uses anteroom/verify. The test bundles it as wrangler would.

import { createOrigin, createVerifier } from "anteroom/verify";

let verify;

export default {
  async fetch(request, env) {
    // The test's operator and visitor reach Anteroom through the same port.
    if (request.url.includes("/_anteroom/")) return env.anteroom.fetch(request);

    const url = env.ANTEROOM_URL;
    // With a service binding, nothing has to be reachable at `url`.
    const fetch = env.anteroom && ((href, init) => env.anteroom.fetch(href, init));
    verify ??= createVerifier({ url, fetch, events: env.EVENT.split(",") });
    const claims = await verify(request);
    if (request.method !== "POST") return Response.json(claims);

    const origin = createOrigin({ url, fetch, secret: env.SECRET });
    const held = await origin.hold(claims, 60);
    await origin.setStock(claims.aud, 41);
    await origin.release(claims);
    return Response.json({ held, heldAfterRelease: await origin.hold(claims, 60) });
  },
};
