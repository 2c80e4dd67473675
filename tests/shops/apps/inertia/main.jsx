import { Form, Link, createInertiaApp } from "@inertiajs/react";
import { createRoot } from "react-dom/client";

const PAGES = {
  Home: () => (
    <>
      <Link href="/tickets?day=saturday">Buy a ticket</Link>
      <Link href="/tickets?day=sunday" prefetch>
        Sunday
      </Link>
    </>
  ),
  Tickets: ({ day }) => (
    <Form method="post" action="/tickets">
      <h1>{`A ticket for ${day}`}</h1>
      <label>
        Name <input name="name" />
      </label>
      <button>Pay</button>
    </Form>
  ),
  Thanks: ({ name }) => <h1>{`Thank you, ${name}`}</h1>,
};

createInertiaApp({
  resolve: (name) => ({ default: PAGES[name] }),
  setup: ({ el, App, props }) => createRoot(el).render(<App {...props} />),
});
