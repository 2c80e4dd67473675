// What an event is doing now. The Worker judges that, in the same answer that the dashboard shows.

/** @import { Api, Json } from "./api.js" */

/** @typedef {"open" | "paused" | "sold_out" | "closed" | "not_open_yet" | "off" | "finished" | "not_guarding"} State */

/**
 * @typedef {object} Readiness
 * @property {State} state With its pool, its stock and its schedule taken into account.
 * @property {{code: string, message: string}} flow
 * @property {{code: string, setting: string, message: string}[]} findings
 */

/** With any other code but `not_guarding`, the event is open. */
const STATES_IN_FLOW = ["paused", "sold_out", "closed", "not_open_yet"];

/**
 * @param {Api} api
 * @param {Json} event Its settings.
 * @returns {Promise<Readiness>}
 */
export async function readinessOf(api, event) {
  const { flow, findings } = (await api.admin("GET", `/events/${event.id}/readiness`)).json;
  if (flow.code === "not_guarding")
    return { state: await whyUnguarded(api, event), flow, findings };
  return { state: STATES_IN_FLOW.includes(flow.code) ? flow.code : "open", flow, findings };
}

/**
 * The code `not_guarding` stands both for a mistake and for a sale that is not due, so this tells them apart.
 * @param {Api} api
 * @param {Json} event
 * @returns {Promise<State>}
 */
async function whyUnguarded(api, { id, state, pool, guardFrom, guardUntil }) {
  if (Date.parse(guardUntil) <= Date.now()) return "finished";
  // The summary shows a pool's switch even to a token that may not read the pool.
  if (state === "off" || (pool && (await api.call("GET", `/events/${id}`)).json.state === "off"))
    return "off";
  return Date.parse(guardFrom) > Date.now() ? "not_open_yet" : "not_guarding";
}
