// Finds a shop that refuses its own forms. With ORIGIN set, a browser's `Origin` header names the public site while
// `Host` names the shop's server, and many frameworks take that for a forged request.
//
// No request here can place an order. None has a cookie or a body, and the only POST is for a path that no shop has.

import { send } from "../api.js";
import { CHECKS } from "./checkup.js";
import { marked } from "./mark.js";

/** @import { Api } from "../api.js" */
/** @import { Checkup } from "./checkup.js" */

/** @typedef {(origin?: string) => Promise<string | undefined>} Probe Resolves to the shop's refusal, if it refuses. */

const NAME = "Origin header";

/** These are only ever sent as a header's value. */
const STRANGERS = ["https://one.invalid", "https://two.invalid"];

/**
 * @param {Api} api
 * @param {Checkup} checkup
 * @param {{id: string, token: string, address: string}} options The throwaway event, a token that takes the requests
 *   through its gate, and the variable ORIGIN.
 */
export async function checkOriginHeader(api, checkup, { id, token, address }) {
  if (address === api.site) return;

  const probes = [
    // React Router and SvelteKit check a POST before they look for its route.
    probeOf("POST", marked(`${api.site}/${id}/no-such-page`, id), token),
    // Django checks only on a page that exists, but also for this method, which only reads.
    probeOf("PROPFIND", marked(`${api.site}/`, id), token),
  ];
  const verdicts = await Promise.all(
    probes.map((probe) => verdictOf(probe, api.site, address).catch(() => "unknown")),
  );
  const advice = settingsFor(api.site);
  if (verdicts.includes("refused")) {
    const cause = `your shop refuses forms from ${api.site}, as if that were another site`;
    checkup.fail(NAME, cause, { advice });
  } else if (verdicts.includes("accepted")) {
    checkup.pass(NAME);
  } else {
    const doubt = `this could not be checked, so submit one of your shop's forms at ${api.site}. If that works, ignore this note.`;
    const remedy = `If it gets a 400 or 403, the shop knows itself only as ${address}. ${CHECKS[NAME]}`;
    checkup.say("note", NAME, `${doubt}\n${[remedy, ...advice].join("\n  ")}`);
  }
}

/**
 * Compares how the shop treats the public site with how it treats strangers. A status alone would not tell, since a
 * shop may also refuse these requests for their lack of a CSRF cookie, or for their token.
 * @param {Probe} probe
 * @param {string} site
 * @param {string} address
 * @returns {Promise<"accepted" | "refused" | "unknown">}
 */
async function verdictOf(probe, site, address) {
  const refusal = await probe(STRANGERS[0]);
  // A page that differs each time, as with a request id in it, cannot be compared.
  if (!refusal || refusal !== (await probe(STRANGERS[1]))) return "unknown";
  if ((await probe(site)) !== refusal) return "accepted";
  // The header is the cause only if some other value, or none, gets another answer.
  for (const origin of [undefined, address]) {
    if ((await probe(origin)) !== refusal) return "refused";
  }
  return "unknown";
}

/**
 * @param {string} method
 * @param {string} url
 * @param {string} token
 * @returns {Probe}
 */
function probeOf(method, url, token) {
  return async (origin) => {
    const headers = {
      "Anteroom-Token": token,
      "Content-Type": "application/x-www-form-urlencoded",
      ...(origin && { Origin: origin }),
    };
    const response = await send(url, { method, headers });
    const text = await response.text();
    if (response.status !== 400 && response.status !== 403) return undefined;
    // A page for developers quotes the header.
    return `${response.status} ${origin ? text.replaceAll(origin, "") : text}`;
  };
}

/** @param {string} site */
function settingsFor(site) {
  const { host } = new URL(site);
  return [
    `Django: CSRF_TRUSTED_ORIGINS = ["${site}"], and USE_X_FORWARDED_HOST = True for its links`,
    `React Router: allowedActionOrigins: ["${host}"]`,
    `Next.js, if a proxy replaces X-Forwarded-Host: experimental.serverActions.allowedOrigins: ["${host}"]`,
    `SvelteKit: paths.origin: "${site}", or the variable ORIGIN of its Node server`,
  ];
}
