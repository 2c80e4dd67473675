// An order's confirmation. It is outside the event's routes, because the buyer's session is over.

import { notFound } from "next/navigation";
import { findOrder } from "../../../lib/orders.js";

/** @param {{params: Promise<{id: string}>}} props */
export default async function Confirmation({ params }) {
  const order = findOrder((await params).id) ?? notFound();
  return <h1>{`Thank you, ${order.name}`}</h1>;
}
