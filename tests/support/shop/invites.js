// Invites as a shop makes them, with a stock JWT library.

import { randomBytes } from "node:crypto";
import { SignJWT } from "jose";

export const INVITE_SECRET = randomBytes(32).toString("hex");

/** Good for an hour, unless `claims` say otherwise. */
export function makeInvite(aud, sub, { secret = INVITE_SECRET, ...claims } = {}) {
  return new SignJWT({ aud, sub, exp: Math.floor(Date.now() / 1000) + 3600, ...claims })
    .setProtectedHeader({ alg: "HS256" })
    .sign(Buffer.from(secret));
}
