// A sale whose queue is an element in a shop's page.

import { EVENT, named, openTab, startSale } from "./sale.js";
import { servePage } from "./shop.js";

/**
 * The page is `/tour` on another site, where the element uses headers, or in the `mode` `cookie` on the Worker's
 * own. It notes the element's latest events in `heard`, and counts them in `counts`. `open` takes the
 * element's attributes.
 */
export async function startEmbedded(
  t,
  { lang = "en", mode = "header", profile: options, ...settings } = {},
) {
  const sale = await startSale(t, settings);
  const site = mode === "cookie" ? sale.anteroom.url : named(sale.origin, "band.test");
  await sale.anteroom.patch(EVENT, { allowedOrigins: [site] });
  const profile = await sale.newProfile(options);
  await profile.addInitScript(() => {
    window.heard = {};
    window.counts = { standing: 0, admitted: 0, error: 0 };
    for (const name of Object.keys(window.counts)) {
      addEventListener(`anteroom-${name}`, ({ detail }) => {
        window.heard[name] = detail;
        window.counts[name] += 1;
      });
    }
  });

  function open(attributes = "") {
    servePage(
      sale.origin,
      "/tour",
      `<main lang="${lang}"><h1>Tour</h1>
      <script type="module" src="${sale.anteroom.url}/_anteroom/embed.js"></script>
      <anteroom-queue event="${EVENT}" ${attributes}><button id="buy">Buy</button></anteroom-queue>`,
    );
    return openTab(profile, `${site}/tour`);
  }
  return { ...sale, site, profile, open };
}

export function setInvite(page, invite) {
  return page
    .locator("anteroom-queue")
    .evaluate((queue, to) => queue.setAttribute("invite", to), invite);
}

/** Lists the requests that `source`, a page or a profile, sends to one of the event's routes from now on. */
export function watchRequests(source, method, route) {
  const sent = [];
  source.on("request", (request) => {
    if (request.method() === method && request.url().endsWith(`/${route}`)) sent.push(request);
  });
  return sent;
}

/** Keeps the page's POSTs to a route from reaching the server, until the function that it returns is called. */
export async function holdPosts(page, route) {
  const { promise, resolve } = Promise.withResolvers();
  await page.route(`**/${route}`, async (held) => {
    if (held.request().method() === "POST") await promise;
    await held.fallback();
  });
  return resolve;
}

/** A double click whose first click has been dealt with by the time of the second. */
export async function clickTwice(button, untilDealtWith) {
  const { mouse } = button.page();
  await button.click();
  await untilDealtWith();
  await button.hover();
  await mouse.down({ clickCount: 2 });
  await mouse.up({ clickCount: 2 });
}
