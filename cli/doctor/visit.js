// Goes through a whole visit, on the throwaway event.

import { createLocalJWKSet, jwtVerify } from "jose";
import { TIMEOUT_MS, jsonOf, send } from "../api.js";
import { Fault } from "../fault.js";
import { until } from "../until.js";

/** @import { Api, Json } from "../api.js" */
/** @import { Checkup } from "./checkup.js" */

/** A token's `iat` is set back by this much, for an origin whose clock is slow. */
const MAX_SKEW_MS = 5000;
const FIRST_MESSAGE_MS = 5000;

/**
 * Resolves to the visitor's token, if they got in.
 * @param {Api} api
 * @param {Checkup} checkup
 * @param {string} id
 */
export async function checkWayIn(api, checkup, id) {
  const path = `/events/${id}`;
  let [ticket, cookie, token, skew] = ["", "", "", 0];
  const hasJoined = await checkup.check("Joining", async () => {
    const { json, headers } = await patiently(() => api.call("POST", `${path}/join`));
    [ticket, skew] = [json.ticket, Date.now() - Date.parse(json.serverTime)];
    cookie = headers
      .getSetCookie()
      .map((line) => line.split(";")[0])
      .join("; ");
  });
  if (!hasJoined) return;
  const headers = { "Anteroom-Ticket": ticket };

  await checkup.check("Clock", async () => {
    if (Math.abs(skew) > MAX_SKEW_MS)
      throw new Fault(`it is ${Math.round(Math.abs(skew) / 1000)} s from the Worker's`);
  });
  await checkup.check("Cookies", () =>
    api.call("GET", `${path}/status`, { headers: { Cookie: cookie } }),
  );
  await checkup.check("Socket", () => hearSocket(`${api.base}${path}/socket`, ticket));
  await checkup.check("Stream", () => hearStream(`${api.base}${path}/stream`, headers));
  const isIn = await checkup.check("Admission", async () => {
    await api.admin("POST", `${path}/admit`, { json: { count: 1 } });
    await patiently(async () => {
      ({ token } = (await api.call("GET", `${path}/status`, { headers })).json);
      if (!token) throw new Fault("the only visitor was not let in");
    });
  });
  if (!isIn) return;

  await checkup.check("JWKS", async () => {
    const keys = createLocalJWKSet(await jsonOf(await send(`${api.base}/jwks.json`)));
    await jwtVerify(token, keys, { issuer: "anteroom", currentDate: new Date(Date.now() - skew) });
  });
  return token;
}

/**
 * @param {Api} api
 * @param {Checkup} checkup
 * @param {string} id
 * @param {string} token
 */
export function checkWayOut(api, checkup, id, token) {
  return checkup.check("Leaving", () =>
    api.call("POST", `/events/${id}/leave`, { headers: { "Anteroom-Token": token } }),
  );
}

/** @type {<T>(attempt: () => Promise<T>) => Promise<T>} */
const patiently = (attempt) => until(Date.now() + TIMEOUT_MS, attempt);

/**
 * @param {string} url
 * @param {string} ticket
 */
function hearSocket(url, ticket) {
  const socket = new WebSocket(url.replace(/^http/, "ws"), ["anteroom", ticket]);
  return new Promise((resolve, reject) => {
    socket.onmessage = resolve;
    socket.onerror = socket.onclose = () => reject(new Fault("it was refused"));
    setTimeout(() => reject(new Fault("no message came")), FIRST_MESSAGE_MS).unref();
  }).finally(() => socket.close());
}

/**
 * @param {string} url
 * @param {Json} headers
 */
async function hearStream(url, headers) {
  const response = await send(url, { headers, signal: AbortSignal.timeout(FIRST_MESSAGE_MS) });
  let text = "";
  for await (const part of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    if ((text += part).includes("data:")) return;
  }
  throw new Fault(`it answered ${response.status}, and no message came`);
}
