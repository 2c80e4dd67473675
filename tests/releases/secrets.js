// The secrets of the recorded sales. They are public and protect nothing.
//
// Recorded rows, tickets and tokens depend on them, so a change here needs new recordings.

import { createECDH, createHash } from "node:crypto";

export const fakeSecret = (use) =>
  `not a secret, only a test value for ${use}`.replace(/\W+/g, "-");

export const WEBHOOK_SECRET = `whsec_${btoa(fakeSecret("webhooks"))}`;

function signingKey() {
  const d = createHash("sha256").update(fakeSecret("signing")).digest();
  const curve = createECDH("prime256v1");
  curve.setPrivateKey(d);
  const point = curve.getPublicKey();
  const [x, y] = [point.subarray(1, 33), point.subarray(33)];
  const text = (bytes) => bytes.toString("base64url");
  return { kty: "EC", crv: "P-256", kid: "test-key", x: text(x), y: text(y), d: text(d) };
}

export const SIGNING_KEYS = JSON.stringify({ keys: [signingKey()] });
