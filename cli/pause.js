// `pause` and `resume`. Each only moves between `open` and `paused`, so neither can undo someone's closing of a sale.

import { setTimeout as sleep } from "node:timers/promises";
import { Fault } from "./fault.js";
import { pathOf } from "./settings/plan.js";

/** @import { Api } from "./api.js" */

/** @typedef {{kind: "event" | "pool", id: string}} Target */
/** @typedef {{from: string, to: string, done: string, overruledBy: string}} Move */

const MAX_TRIES = 4;
const RETRY_MS = 250;

/** `overruledBy` is the flow's code if the change was made and has not had the effect that was meant. */
export const PAUSE = { from: "open", to: "paused", done: "paused", overruledBy: "not_guarding" };
export const RESUME = { from: "paused", to: "open", done: "resumed", overruledBy: "paused" };

/**
 * Resolves to whether the queue now does as was asked.
 * @param {Api} api
 * @param {Move} move
 * @param {Target} target
 */
export async function switchState(api, move, target) {
  const name = target.kind === "pool" ? `pool ${target.id}` : target.id;
  const { state, wasSent } = await change(api, move, pathOf(target), name);
  if (state !== move.to) {
    const meaning = state === "off" ? "everyone goes straight in" : "nobody gets in";
    console.log(`${name} is ${state}, so ${meaning}. It was not ${move.done}.`);
    console.log(`To make it ${move.to} all the same, set its state in the dashboard.`);
    return false;
  }
  console.log(`${name}: ${wasSent ? move.done : `already ${move.to}`}`);
  if (target.kind === "pool") return true;
  try {
    const { flow } = (await api.admin("GET", `${pathOf(target)}/readiness`)).json;
    console.log(flow.message);
    return flow.code !== move.overruledBy;
  } catch (error) {
    const cause = /** @type {Fault} */ (error).message;
    throw new Fault(`the state is stored, but the queue may not have heard of it yet: ${cause}`);
  }
}

/**
 * Sets the state, if it is still the one that the move starts from. After a clash or a lost reply it looks again.
 * @param {Api} api
 * @param {Move} move
 * @param {string} path
 * @param {string} name
 * @returns {Promise<{state: string, wasSent: boolean}>}
 */
async function change(api, { from, to }, path, name) {
  let wasSent = false;
  for (let tries = 1; ; tries++) {
    try {
      const { state } = (await api.admin("GET", path)).json;
      if (state !== from) return { state, wasSent };
      wasSent = true;
      await api.admin("PATCH", path, { json: { state: to, expected: { "/state": from } } });
      return { state: to, wasSent };
    } catch (error) {
      const { code, isRefusal, message } = /** @type {Fault} */ (error);
      if (isRefusal && code !== "precondition_failed") throw new Fault(`${name}: ${message}`);
      if (tries === MAX_TRIES)
        throw new Fault(`${name} ${wasSent ? "may not have" : "has not"} changed: ${message}`);
    }
    await sleep(RETRY_MS * tries);
  }
}
