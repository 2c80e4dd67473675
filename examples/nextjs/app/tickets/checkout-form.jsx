"use client";

import { useActionState } from "react";
import { checkout } from "./actions.js";

export function CheckoutForm() {
  const [refusal, action] = useActionState(checkout, {});
  return (
    <form action={action}>
      <label>
        Name <input name="name" defaultValue={refusal?.name} required />
      </label>
      <button>Pay</button>
      {refusal?.error && <p role="alert">{refusal.error}</p>}
    </form>
  );
}
