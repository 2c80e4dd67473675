// Writes vectors.json, signed with a new key whose private half is never stored.
//
//   node examples/verifiers/make-vectors.js

import { KeyObject, sign } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { SignJWT, UnsecuredJWT, base64url, exportJWK, exportSPKI, generateKeyPair } from "jose";

const ours = await generateKeyPair("ES256");
const theirs = await generateKeyPair("ES256");
const jwk = { ...(await exportJWK(ours.publicKey)), kid: "vectors", alg: "ES256", use: "sig" };

const HEADER = { alg: "ES256", typ: "JWT", kid: jwk.kid };
const CLAIMS = {
  iss: "anteroom",
  aud: "sale",
  sub: "visitor-1",
  sid: "session-1",
  iat: Date.parse("2025-01-01T00:00:00Z") / 1000,
  exp: Date.parse("2100-01-01T00:00:00Z") / 1000,
  via: "queue",
};

/**
 * Signs a token that differs from a good one as given. An undefined claim is left out.
 * @param {Record<string, unknown>} [claims]
 * @param {{header?: object, key?: import("jose").CryptoKey | Uint8Array}} [signing]
 */
function signed(claims, { header, key = ours.privateKey } = {}) {
  return new SignJWT({ ...CLAIMS, ...claims })
    .setProtectedHeader({ ...HEADER, ...header })
    .sign(key);
}

/** @param {unknown} value */
const encoded = (value) => base64url.encode(JSON.stringify(value));

const good = await signed();
const [header, payload, signature] = good.split(".");
const input = `${header}.${payload}`;
const der = sign("sha256", Buffer.from(input), KeyObject.from(ours.privateKey));
const pem = Buffer.from(await exportSPKI(ours.publicKey));
const theirJwk = await exportJWK(theirs.publicKey);

/** @type {(why: string, claims: Record<string, unknown>) => Promise<object>} */
async function accept(why, claims) {
  const { aud, sid, via = "queue" } = { ...CLAIMS, ...claims };
  return { verdict: "accept", why, claims: { aud, sid, via }, token: await signed(claims) };
}

/** @type {(why: string, token: string | Promise<string>) => Promise<object>} */
const refuse = async (why, token) => ({ verdict: "refuse", why, token: await token });

const vectors = await Promise.all([
  accept("The visitor came through the queue.", {}),
  accept("The event is off.", { via: "off" }),
  accept("The visitor has a personal bypass.", { via: "bypass" }),
  accept("The site is quiet.", { via: "visit" }),
  accept("A token from 0.1.0 has no via, which means queue.", { via: undefined }),
  accept("It is for the second event in the list.", { aud: "presale" }),
  accept("A later release may add claims, and values of via.", { via: "new", extra: [1] }),

  refuse("It has expired.", signed({ exp: CLAIMS.iat + 600 })),
  refuse("It has no exp.", signed({ exp: undefined })),
  refuse("It has no sid.", signed({ sid: undefined })),
  refuse("It is for an event that is not listed.", signed({ aud: "other" })),
  refuse("Its aud is only the start of a listed event's id.", signed({ aud: "pre" })),
  refuse("Its aud only starts with a listed event's id.", signed({ aud: "sale-2" })),
  refuse(
    "Its pool has a listed event's id, but its aud does not.",
    signed({ aud: "other", pool: "sale" }),
  ),
  refuse("It has no aud.", signed({ aud: undefined })),
  refuse("It has another issuer.", signed({ iss: "someone-else" })),
  refuse("It has no iss.", signed({ iss: undefined })),

  refuse("Its kid is unknown.", signed({}, { header: { kid: "other" }, key: theirs.privateKey })),
  refuse("Another key signed it under a known kid.", signed({}, { key: theirs.privateKey })),
  refuse(
    "It brings its own key in its header.",
    signed({}, { header: { jwk: theirJwk }, key: theirs.privateKey }),
  ),
  refuse(
    "Its claims were changed after signing.",
    `${header}.${encoded({ ...CLAIMS, sid: "session-2" })}.${signature}`,
  ),
  refuse("Its alg is none.", new UnsecuredJWT(CLAIMS).encode()),
  refuse(
    "Its alg is none, under a known kid.",
    `${encoded({ ...HEADER, alg: "none" })}.${payload}.`,
  ),
  refuse(
    "It is HS256, with the public key's PEM as the secret.",
    signed({}, { header: { alg: "HS256" }, key: pem }),
  ),
  refuse("Its signature is in DER, which a JWT does not use.", `${input}.${base64url.encode(der)}`),
  refuse("Its signature is all zeros.", `${input}.${base64url.encode(new Uint8Array(64))}`),
  refuse("Its signature is empty.", `${input}.`),

  refuse("It has only two parts.", input),
  refuse("Its header is not an object.", `${encoded([])}.${payload}.${signature}`),
  refuse("Its kid is not a string.", `${encoded({ ...HEADER, kid: {} })}.${payload}.${signature}`),
  refuse("Its parts are not JSON.", "bm90.YS50b2tlbg.YXQgYWxs"),
  refuse("It is not a JWT.", "let-me-in"),
  refuse("It is empty.", ""),
]);

const about =
  "A verifier that is given these keys and events must reach each verdict. make-vectors.js writes this file.";
const file = { about, events: ["sale", "presale"], jwks: { keys: [jwk] }, vectors };
await writeFile(new URL("vectors.json", import.meta.url), `${JSON.stringify(file, null, 2)}\n`);
