// An origin that checks Anteroom's tokens with jose, and takes one order for each session.
//
//   ANTEROOM_URL=http://127.0.0.1:8787 EVENT=summer PORT=3000 node examples/verifiers/node.js

import { createServer } from "node:http";
import { createRemoteJWKSet, errors, jwtVerify } from "jose";

const { ANTEROOM_URL, EVENT, PORT = 3000 } = process.env;
if (!ANTEROOM_URL || !EVENT) throw new Error("Set ANTEROOM_URL and EVENT.");

// An unknown `kid` causes a refetch, once a second at most, so a rotation needs no restart.
const keys = createRemoteJWKSet(new URL("/_anteroom/v1/jwks.json", ANTEROOM_URL), {
  cacheMaxAge: 60_000,
  cooldownDuration: 1000,
});

/**
 * @param {string} token
 * @returns {Promise<string | undefined>} The session's id, if the token is good.
 */
async function sessionOf(token) {
  try {
    const { payload } = await jwtVerify(token, keys, {
      algorithms: ["ES256"],
      issuer: "anteroom",
      audience: EVENT,
      requiredClaims: ["exp", "sid"],
    });
    return String(payload.sid);
  } catch (error) {
    if (error instanceof errors.JOSEError) return undefined;
    throw error;
  }
}

/** In a real shop, a unique column of the orders table. @type {Set<string>} */
const ordered = new Set();

/**
 * @param {import("node:http").IncomingMessage} request
 * @returns {Promise<number>} The response's status.
 */
async function answer({ method, url, headers }) {
  const sid = await sessionOf(String(headers["anteroom-token"]));
  if (!sid) return 401;
  if (method !== "POST" || url !== "/orders") return 200;
  if (ordered.has(sid)) return 409;
  ordered.add(sid);
  return 201;
}

createServer(async (request, response) => {
  const status = await answer(request).catch((error) => {
    console.error(error);
    return 503;
  });
  response.writeHead(status, status === 201 ? { "Anteroom-Release": "1" } : {}).end();
}).listen(Number(PORT), "127.0.0.1");
