// The home page, which is open to everyone.

import Link from "next/link";
import { connection } from "next/server";
import { countOrders } from "../lib/orders.js";

export default async function Home() {
  await connection();
  return (
    <main>
      <h1>Summer festival</h1>
      <p>{`Tickets sold: ${countOrders()}`}</p>
      <Link href="/tickets?day=saturday">Buy a ticket</Link>
    </main>
  );
}
