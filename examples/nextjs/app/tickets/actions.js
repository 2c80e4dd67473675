"use server";

import { headers } from "next/headers";
import { redirect } from "next/navigation";
import { after } from "next/server";
import { orderKey, release, verify } from "../../lib/anteroom.js";
import { placeOrder } from "../../lib/orders.js";

/** @typedef {{name?: string, error?: string}} Refusal */

/**
 * Places the order and leads to its confirmation, or says why not.
 * @param {Refusal} _previous
 * @param {FormData} form
 * @returns {Promise<Refusal>}
 */
export async function checkout(_previous, form) {
  const name = String(form.get("name") ?? "").trim();

  // Next.js runs an action whichever page it is posted to, even one that the gate does not guard.
  const claims = await verify({ headers: await headers() });
  if (!claims) return { name, error: "Tickets are sold only through the waiting room." };
  if (!name) return { error: "Enter the name for the ticket." };

  const order = await placeOrder(orderKey(claims, form), name);
  // The order stands even if the release fails. The session then ends by itself.
  after(() => release(claims));
  redirect(`/orders/${order.id}`);
}
