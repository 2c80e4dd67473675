// An order's confirmation. The event guards it, and the gate opens it for the buyer.

import { data, useLoaderData } from "react-router";
import { findOrder } from "../orders.server.js";

/** @param {import("react-router").LoaderFunctionArgs} args */
export function loader({ params }) {
  const order = findOrder(params.id);
  if (!order) throw data("There is no such order.", 404);
  return { name: order.name };
}

export default function Confirmation() {
  return <h1>{`Thank you, ${useLoaderData().name}`}</h1>;
}
