// The home page, which is open to everyone.

import { Link, useLoaderData } from "react-router";
import { countOrders } from "../orders.server.js";

export function loader() {
  return { sold: countOrders() };
}

export default function Home() {
  const { sold } = useLoaderData();
  return (
    <main>
      <h1>Summer festival</h1>
      <p>{`Tickets sold: ${sold}`}</p>
      <Link to="/tickets?day=saturday" prefetch="viewport">
        Buy a ticket
      </Link>
    </main>
  );
}
