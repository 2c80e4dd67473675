"use client";

import { useActionState } from "react";
import { checkout } from "./actions.js";

/** @param {{id: string}} props The id tells a form that is sent twice from a new one. */
export function CheckoutForm({ id }) {
  const [refusal, action] = useActionState(checkout, {});
  return (
    <form action={action}>
      <input type="hidden" name="id" value={id} />
      <label>
        Name <input name="name" defaultValue={refusal?.name} required />
      </label>
      <button>Pay</button>
      {refusal?.error && <p role="alert">{refusal.error}</p>}
    </form>
  );
}
