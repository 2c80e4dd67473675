// The test vectors of examples/verifiers, and a server that publishes keys as Anteroom does.

import vectors from "../../../examples/verifiers/vectors.json" with { type: "json" };
import { startOrigin } from "./origin.js";

export const VECTORS = vectors;
export const JWKS_PATH = "/_anteroom/v1/jwks.json";

/** A scriptable origin that serves `jwks` until it is told to `publish` others. */
export async function startKeyServer(t, jwks = VECTORS.jwks) {
  const server = await startOrigin();
  t.after(server.stop);
  const headers = { "Content-Type": "application/json", "Cache-Control": "public, max-age=60" };
  const publish = (keys) =>
    server.on(JWKS_PATH, (_, response) =>
      response.writeHead(200, headers).end(JSON.stringify(keys)),
    );
  publish(jwks);
  return { ...server, publish };
}
