// The checkout, which the event guards.

import { Form, data, redirect, useActionData, useLoaderData } from "react-router";
import { verify } from "../anteroom.server.js";
import { placeOrder } from "../orders.server.js";

/**
 * A link to a route with no loader asks the server for nothing, so the gate would not see it.
 * @param {import("react-router").LoaderFunctionArgs} args
 */
export function loader({ request }) {
  return { day: new URL(request.url).searchParams.get("day") ?? "friday" };
}

/**
 * Places the order and leads to its confirmation, or says why not.
 * @param {import("react-router").ActionFunctionArgs} args
 */
export async function action({ request }) {
  // The gate has checked the token already. This stops whoever finds the shop's own address.
  const claims = await verify(request);
  if (!claims) return data({ error: "Tickets are sold only through the waiting room." }, 403);

  const name = String((await request.formData()).get("name") ?? "").trim();
  if (!name) return data({ error: "Enter the name for the ticket." }, 422);

  const confirmation = `/tickets/orders/${placeOrder(claims.sid, name).id}`;
  // React Router sends this redirect in the body, where the gate does not look for it.
  return redirect(confirmation, {
    headers: { "Anteroom-Release": "1", "Anteroom-Confirmation": confirmation },
  });
}

export default function Checkout() {
  const { day } = useLoaderData();
  const refusal = useActionData();
  return (
    <main>
      <h1>{`A ticket for ${day}`}</h1>
      <Form method="post">
        <label>
          Name <input name="name" required />
        </label>
        <button>Pay</button>
        {refusal && <p role="alert">{refusal.error}</p>}
      </Form>
    </main>
  );
}
