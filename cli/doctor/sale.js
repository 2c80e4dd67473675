// Reports what the Worker says of a sale. The rules are the Worker's, and this only decides what counts as a failure.

import { readinessOf } from "../state.js";

/** @import { Api, Json } from "../api.js" */
/** @import { Checkup } from "./checkup.js" */

/** @typedef {"ok" | "note" | "warn" | "fail"} Weight */

/**
 * By the event's state, or by its flow if it is open. The first weight is for a check of the whole deployment, where a sale
 * may well be over or held on purpose. The second is for the question whether this sale is ready. Anything else passes.
 * @type {Record<string, [Weight, Weight]>}
 */
const WEIGHTS = {
  off: ["fail", "fail"],
  not_guarding: ["fail", "fail"],
  no_codes: ["fail", "fail"],
  paused: ["warn", "fail"],
  no_rate: ["warn", "fail"],
  sold_out: ["note", "fail"],
  closed: ["note", "fail"],
  finished: ["note", "fail"],
  full: ["note", "note"],
  slowed: ["warn", "warn"],
};

/**
 * What to do about the states and findings that are not usually put right in the event's file.
 * @type {Record<string, string | undefined>}
 */
const REMEDIES = {
  no_codes: "Import or generate codes, under Access codes on the event's page in the dashboard.",
  paused: "Resume the event, or its pool, with `anteroom resume` or in the dashboard.",
};

/**
 * Resolves to when the sale opens, if it has yet to.
 * @param {Api} api
 * @param {Checkup} checkup
 * @param {Json} event
 * @param {boolean} isAskedFor
 * @returns {Promise<string | undefined>}
 */
export async function checkSale(api, checkup, event, isAskedFor) {
  const of = event.id;
  const readiness = await readinessOf(api, event).catch((/** @type {Error} */ fault) => fault);
  if (readiness instanceof Error) {
    const fix = "Put right what is named. If nothing is, look at the Worker's logs.";
    checkup.fail("Sale", `its state could not be read: ${readiness.message}`, { of, fix });
    return undefined;
  }
  const { state, flow, findings } = readiness;
  const condition = state === "open" ? flow.code : state;
  const weight = WEIGHTS[condition]?.[Number(isAskedFor)] ?? "ok";
  if (weight === "ok") checkup.pass("Sale", { of, remark: flow.message });
  else if (weight === "fail") checkup.fail("Sale", flow.message, { of, fix: REMEDIES[condition] });
  else checkup.say(weight, `Sale, ${of}`, flow.message);

  if (state === "finished") return undefined;
  if (findings.length === 0) checkup.pass("Settings", { of });
  for (const { code, setting, message } of findings)
    checkup.fail("Settings", `${setting}: ${message}`, { of, fix: REMEDIES[code] });
  if (state !== "not_open_yet") return undefined;
  const times = [event.opensAt, event.preQueueAt ?? event.guardFrom].filter(Boolean);
  return times.toSorted((a, b) => Date.parse(b) - Date.parse(a))[0];
}
