// The checkout, which the event guards.

import { EVENT } from "../../lib/anteroom.js";
import { CheckoutForm } from "./checkout-form.jsx";
import { LeaveButton } from "./leave-button.jsx";

// A static page would give every shopper the same id.
export const dynamic = "force-dynamic";

/** @param {{searchParams: Promise<{day?: string}>}} props */
export default async function Checkout({ searchParams }) {
  const { day = "friday" } = await searchParams;
  return (
    <main>
      <h1>{`A ticket for ${day}`}</h1>
      <CheckoutForm id={crypto.randomUUID()} />
      <LeaveButton event={EVENT} />
    </main>
  );
}
