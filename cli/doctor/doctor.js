// Checks a live deployment from the outside.

import { Fault } from "../fault.js";
import { checkOriginHeader } from "./origin-check.js";
import { checkRoutes, sharedRoutes } from "./routes.js";
import { withThrowaway } from "./throwaway.js";
import { checkWayIn, checkWayOut } from "./visit.js";

/** @import { Api } from "../api.js" */

/**
 * Runs one check and prints its result. Resolves to whether it passed.
 * @typedef {(name: string, fix: string, run: () => Promise<unknown>) => Promise<boolean>} Check
 */

/**
 * Resolves to whether all is well.
 * @param {Api} api
 */
export async function doctor(api) {
  let isWell = true;
  /** @type {Check} */
  const check = async (name, fix, run) => {
    try {
      await run();
      console.log(`ok    ${name}`);
      return true;
    } catch (error) {
      console.log(`FAIL  ${name}: ${/** @type {Error} */ (error).message}\n      ${fix}`);
      return (isWell = false);
    }
  };
  // Each of the other checks would fail for the same reason.
  if (!(await checkSetUp(api, check))) return false;
  const { events } = (await api.admin("GET", "/events")).json;
  await withThrowaway(api, events, check, async (id) => {
    const token = await checkWayIn(api, id, check);
    await checkRoutes(api, [...events, ...(await sharedRoutes(api, events))], { id, token }, check);
    if (!token) return;
    await checkOriginHeader(api, { id, token }, check);
    await checkWayOut(api, id, token, check);
  });
  return isWell;
}

/**
 * @param {Api} api
 * @param {Check} check
 */
async function checkSetUp(api, check) {
  const answer = await api.admin("GET", "/me").catch((/** @type {Fault} */ fault) => fault);
  /** @type {(isAbout: (code?: string) => boolean) => () => Promise<void>} */
  const failIf = (isAbout) => async () => {
    if (answer instanceof Fault && isAbout(answer.code)) throw answer;
  };
  return (
    (await check(
      "Worker",
      "Check ANTEROOM_URL, that a route in wrangler.toml covers /_anteroom/* on that host, and that no WAF rule challenges it.",
      failIf((code) => code === undefined),
    )) &&
    (await check(
      "Secrets",
      "Put right what is named. `anteroom keys` makes the secrets, and `wrangler secret bulk secrets.json` uploads them.",
      failIf((code) => code !== "unauthorized"),
    )) &&
    check(
      "Token",
      "Set ANTEROOM_TOKEN to this deployment's ADMIN_TOKEN, or to the token of an operator for all events.",
      async () => {
        if (answer instanceof Fault) throw answer;
        const { name, role, events } = answer.json;
        if (events || !["operator", "admin"].includes(role))
          throw new Fault(`${name} may not make the event that the checks need`);
      },
    )
  );
}
