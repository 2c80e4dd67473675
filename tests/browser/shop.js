// A shop with a checkout form, for a sale's origin.

import { buffer } from "node:stream/consumers";
import { eventually } from "../support/index.js";
import { EVENT, startSale } from "./sale.js";

export const TYPED = 'Zoë "<b>&amp; 김\nsecond line';

/** Answers `path` with a page. Shops forbid caching theirs, which makes browsers forget more. */
export function servePage(origin, path, body, caching = "no-store") {
  origin.on(path, (_, response) => {
    response.writeHead(200, {
      "Content-Type": "text/html; charset=utf-8",
      "Cache-Control": caching,
    });
    response.end(`<!doctype html><html lang="en"><title>Shop</title>${body}`);
  });
}

export const form = (action, { attributes = "", fields = "" } = {}) => `
  <form method="post" action="${action}" ${attributes}>
    <textarea id="note" name="note"></textarea>
    <input type="hidden" name="seat" value="1"><input type="hidden" name="seat" value="2">${fields}
    <button id="order" name="submit" value="now">Check out</button>
  </form>`;

/**
 * `/tickets/checkout` and the open `/tour` have the form, after `head`. It goes to `/tickets/order`,
 * which notes it in `orders`, with `release` ends the session, and with `redirects` leads on to `confirmation`.
 */
export async function startShop(
  t,
  { head = "", formOptions, release, redirects, confirmation = "/done", ...settings } = {},
) {
  const sale = await startSale(t, settings);
  const orders = [];
  const links = '<a id="link" href="/tickets/a">Tickets</a>';
  for (const path of ["/tickets/checkout", "/tour"]) {
    servePage(
      sale.origin,
      path,
      `${head}<body hx-boost="true" hx-boost:inherited="true">${form("/tickets/order", formOptions)}${links}`,
    );
  }
  const DONE = '<!doctype html><title>Done</title><h1 id="done">Thank you</h1>';
  servePage(sale.origin, confirmation, DONE);
  let [stalled, mustFail] = [Promise.resolve(), false];
  sale.origin.on("/tickets/order", async (request, response) => {
    if (mustFail) {
      mustFail = false;
      return request.socket.destroy();
    }
    const { headers } = request;
    const body = new Response(await buffer(request), {
      headers: { "Content-Type": headers["content-type"] },
    });
    orders.push({ headers, fields: await body.formData() });
    await stalled;
    const ending = release && { "Anteroom-Release": "1" };
    if (redirects) response.writeHead(303, { Location: confirmation, ...ending }).end();
    else response.writeHead(200, { "Content-Type": "text/html", ...ending }).end(DONE);
  });

  return {
    ...sale,
    orders,
    untilOrdered: () => eventually(() => orders.length > 0),
    /** Answers no order until the function that this returns is called. */
    stall() {
      const { promise, resolve } = Promise.withResolvers();
      stalled = promise;
      return resolve;
    },
    failOnce: () => void (mustFail = true),
    untilNobodyIsIn: () => eventually(async () => (await sale.anteroom.stats(EVENT)).active === 0),
    admit: () => sale.anteroom.admit(EVENT, { count: 1 }),
  };
}

/** What the form holds when `TYPED` is in it. */
export const FIELDS = [
  ["note", TYPED.replace("\n", "\r\n")],
  ["seat", "1"],
  ["seat", "2"],
  ["submit", "now"],
];

export function untilNotice(page, name) {
  return page.locator(`[data-notice="${name}"]`).waitFor();
}
