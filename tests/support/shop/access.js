// A local stand-in for Cloudflare Access: the team's keys, and the proxy that vouches for whoever has signed in.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import { SignJWT, exportJWK, generateKeyPair } from "jose";

export const ADMIN_HOST = "staff.localhost";

async function newKey() {
  const { publicKey, privateKey } = await generateKeyPair("RS256");
  const kid = randomUUID();
  return {
    kid,
    privateKey,
    jwk: { ...(await exportJWK(publicKey)), kid, alg: "RS256", use: "sig" },
  };
}

/** It ends with the test `t`. */
export async function startAccess(t) {
  let keys = [await newKey()];
  const server = http.createServer(async (request, response) => {
    if (request.url === "/cdn-cgi/access/certs")
      return response.end(JSON.stringify({ keys: keys.map(({ jwk }) => jwk) }));
    if (request.url === "/cdn-cgi/access/logout") access.person = undefined;
    if (!access.person) {
      const status = request.headers["x-requested-with"] ? 401 : 200;
      return response
        .writeHead(status, { "Content-Type": "text/html" })
        .end("<h1>Access sign-in</h1>");
    }
    // The real one goes by a cookie, which a browser sends whichever page has caused the request.
    const headers = {
      ...request.headers,
      "cf-access-jwt-assertion": await access.sign(access.person),
    };
    const onward = http.request(access.worker + request.url, {
      method: request.method,
      headers,
      agent: false,
    });
    onward.on("response", (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    onward.on("error", () => response.destroy());
    request.pipe(onward);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const { port } = server.address();
  const env = { ACCESS_ISSUER: `http://127.0.0.1:${port}`, ACCESS_AUD: randomUUID(), ADMIN_HOST };

  const access = {
    env,
    /** The staff's host, through the proxy. */
    url: `http://${ADMIN_HOST}:${port}`,
    /** The URL of the Worker behind it. */
    worker: undefined,
    /** The address of whoever is signed in. */
    person: undefined,
    /** Signs as Access does. With `forged`, the key has the right id and is not the team's. */
    async sign(email, { forged = false } = {}) {
      return new SignJWT({ email, type: "app" })
        .setProtectedHeader({ alg: "RS256", kid: keys[0].kid })
        .setIssuer(env.ACCESS_ISSUER)
        .setAudience([env.ACCESS_AUD])
        .setExpirationTime("1h")
        .sign((forged ? await newKey() : keys[0]).privateKey);
    },
    async rotate() {
      keys = [await newKey(), keys[0]];
    },
  };
  return access;
}
