// The shop's link to Anteroom. It holds a secret, so only server code imports it.

import { createOrigin, createVerifier } from "anteroom/verify";

const url = process.env.ANTEROOM_URL ?? "http://127.0.0.1:8787";

export const EVENT = "summer";

/** Resolves with the claims of a request's token, or with null. */
export const verify = createVerifier({ url, events: [EVENT] });

/**
 * Ends a session, so that the next visitor gets its slot. A server action cannot set the response
 * header `Anteroom-Release`, so the shop calls Anteroom with the event's `originAccess.secret`.
 * @param {import("anteroom/verify").Claims} claims
 */
export function release(claims) {
  return createOrigin({ url, secret: process.env.ANTEROOM_ORIGIN_SECRET }).release(claims);
}

/**
 * Makes the key by which the shop knows a repeated order. Only a session from the queue can be
 * released by a call. Any other browser keeps its `sid` after an order, and may order again with
 * a new form.
 * @param {import("anteroom/verify").Claims} claims
 * @param {FormData} form
 */
export function orderKey(claims, form) {
  return claims.via === "queue" ? claims.sid : `${claims.sid} ${form.get("id")}`;
}
