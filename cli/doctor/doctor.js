// Checks a live deployment from the outside, or whether one of its sales is ready.

import manifest from "../../package.json" with { type: "json" };
import { Fault } from "../fault.js";
import { withThrowaway } from "../throwaway.js";
import { counted } from "../words.js";
import { Checkup } from "./checkup.js";
import { isThrowaway, marked, newThrowaway } from "./mark.js";
import { checkOriginHeader } from "./origin-check.js";
import { checkOrigin, checkRoutes, routesOf } from "./routes.js";
import { checkSale } from "./sale.js";
import { checkWayIn, checkWayOut } from "./visit.js";

/** @import { Api, Json } from "../api.js" */

/**
 * Resolves to whether all is well.
 * @param {Api} api
 * @param {string} [eventId] The sale to check. Without it, all are.
 */
export async function doctor(api, eventId) {
  const checkup = new Checkup();
  const me = await checkSetUp(api, checkup, eventId);
  // Without that, each of the other checks would fail for the same reason.
  const praise = me && (await examine(api, checkup, me, eventId));
  const { failures, warnings } = checkup;
  const blame = `${eventId ?? api.site} is not ${eventId ? "ready" : "sound"}: ${counted(failures, "check")} failed.`;
  const caveat = warnings > 0 ? ` See the ${counted(warnings, "warning")} above.` : "";
  console.log(`\n${failures > 0 ? blame : praise + caveat}`);
  return failures === 0;
}

/** @param {Json} me */
const mayMakeEvents = ({ role, events }) => !events && ["operator", "admin"].includes(role);

/**
 * Resolves to what the Worker says of the token, if the other checks can go on.
 * @param {Api} api
 * @param {Checkup} checkup
 * @param {string} [eventId]
 */
async function checkSetUp(api, checkup, eventId) {
  const answer = await api.admin("GET", "/me").catch((/** @type {Fault} */ fault) => fault);
  if (answer instanceof Error) {
    const { code, message } = answer;
    if (code) checkup.pass("Worker");
    if (code === "unauthorized") checkup.pass("Secrets");
    checkup.fail(!code ? "Worker" : code === "unauthorized" ? "Token" : "Secrets", message);
    return undefined;
  }
  const me = answer.json;
  checkup.pass("Worker");
  checkup.pass("Secrets");
  reportVersion(checkup, me.version);
  const limit = `${me.name} may not make the event that a visit and the routes are checked with`;
  if (mayMakeEvents(me)) checkup.pass("Token");
  else if (eventId) checkup.say("warn", "Token", limit);
  else return void checkup.fail("Token", limit);
  return me;
}

/**
 * @param {Checkup} checkup
 * @param {string} [deployed]
 */
function reportVersion(checkup, deployed) {
  if (deployed === manifest.version)
    return checkup.say("note", "Version", `the Worker and this command are both ${deployed}`);
  const worker = deployed ? `is ${deployed}` : "names no version, as in release 0.1.0";
  const advice = "Deploy this version, or run the command of the one that is deployed.";
  checkup.say(
    "warn",
    "Version",
    `the Worker ${worker}, but this command is ${manifest.version}\n${advice}`,
  );
}

/**
 * Runs the other checks. Resolves to the verdict for the case that none has failed.
 * @param {Api} api
 * @param {Checkup} checkup
 * @param {Json} me
 * @param {string} [eventId]
 */
async function examine(api, checkup, me, eventId) {
  /** @type {Json[]} */
  const events = (await api.admin("GET", "/events")).json.events;
  const sales = events.filter((event) => (eventId ? event.id === eventId : !isThrowaway(event)));
  if (eventId && sales.length === 0)
    throw new Fault(`there is no event ${eventId}${me.events ? " that this token may see" : ""}`);
  for (const { id } of events.filter(isThrowaway))
    checkup.say(
      "warn",
      `Leftover, ${id}`,
      "delete this event, unless doctor or load is running now",
    );
  if (sales.length === 0) checkup.say("warn", "Sale", "there is no event, so nothing is guarded");

  let opening;
  for (const sale of sales) opening = await checkSale(api, checkup, sale, Boolean(eventId));
  const when = opening ? `, and opens at ${opening}` : "";
  if (!mayMakeEvents(me)) {
    if (sales[0].routes.length > 0) await checkOrigin(checkup, `${api.site}/`, { of: "/" });
    return `${eventId} is ready as far as this token can tell${when}.`;
  }
  await checkWithThrowaway(api, checkup, { events, sales, address: me.origin });
  return eventId ? `${eventId} is ready${when}.` : `${api.site} is sound.`;
}

/**
 * @param {Api} api
 * @param {Checkup} checkup
 * @param {{events: Json[], sales: Json[], address?: string | null}} deployment `address` is its variable ORIGIN.
 */
async function checkWithThrowaway(api, checkup, { events, sales, address }) {
  const routes = await routesOf(api, sales);
  const { id, settings } = newThrowaway(events);
  let isMade = false;
  /** @param {AbortSignal} signal */
  const use = async (signal) => {
    isMade = true;
    checkup.signal = signal;
    checkup.pass("A throwaway event");
    const token = await checkWayIn(api, checkup, id);
    const down = await checkRoutes({ api, checkup, events, id, token }, routes);
    if (!token) return;
    // With neither routes nor ORIGIN, Anteroom may have a host to itself, with no site behind it.
    if (routes.length === 0 && address) {
      const { isDown } = await checkOrigin(checkup, marked(`${api.site}/`, id), { of: "/", token });
      if (isDown) down.add(api.site);
    }
    if (address && !down.has(api.site))
      await checkOriginHeader(api, checkup, { id, token, address });
    await checkWayOut(api, checkup, id, token);
  };
  try {
    await withThrowaway(api, id, settings, use);
    checkup.pass("Deleting it");
  } catch (error) {
    const { code, message } = /** @type {Fault} */ (error);
    if (isMade && code !== "not_deleted") throw error;
    checkup.fail(isMade ? "Deleting it" : "A throwaway event", message);
  }
}
