// Links that a framework's router follows by script, from an open page to a guarded one.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { CHECKOUT, link, startSale, untilHeading, untilWaitingPage } from "./sale.js";

const NUXT_ROUTES = ["/tickets/*", "/api/tickets"];

/** `from` is the open page, and `to` is where its link leads. The rest goes to `startSale`. */
const ROUTERS = {
  "Next.js": { app: "nextjs" },
  "Next.js without shop.js": { app: "nextjs", untagged: true },
  "Next.js's Pages Router": { app: "next-pages" },
  "React Router": { app: "react-router" },
  "React Router without shop.js": { app: "react-router", untagged: true },
  SvelteKit: { app: "sveltekit" },
  Inertia: { app: "inertia" },
  "Nuxt, to a prerendered page": {
    app: "nuxt",
    from: "/prerendered",
    to: "/tickets/prerendered",
    routes: NUXT_ROUTES,
  },
};

for (const [name, { app, from = "/", to = CHECKOUT, ...options }] of Object.entries(ROUTERS)) {
  describe(`in ${name}`, { concurrency: 2 }, () => {
    test("a link goes straight to its page if a slot is free", async (t) => {
      const { page, open, anteroom, stats, loads, errors } = await startSale(t, app, options);
      await open(from);
      await link(page).click();
      await untilHeading(page, "A ticket for saturday");
      assert.equal(page.url(), anteroom.url + to);
      assert.equal((await stats()).joined, 1);
      assert.deepEqual(loads, [anteroom.url + from]);
      assert.deepEqual(errors, []);
    });

    test("a link leads to the waiting page, and on to its page", async (t) => {
      const sale = await startSale(t, app, { queue: true, ...options });
      const { page, open, anteroom, admit, stats, errors } = sale;
      await open(from);
      await link(page).click();
      await untilWaitingPage(page);
      await admit();
      await untilHeading(page, "A ticket for saturday");
      assert.equal(page.url(), anteroom.url + to);
      assert.equal((await stats()).joined, 1);
      assert.deepEqual(errors, []);
    });
  });
}

/** Next.js and React Router prefetch a link that is in view, and the others one that is hovered. */
const PREFETCHERS = {
  "Next.js": { app: "nextjs", day: "saturday" },
  "React Router": { app: "react-router", day: "saturday" },
  SvelteKit: { app: "sveltekit", day: "sunday", hovered: "Sunday" },
  Inertia: { app: "inertia", day: "sunday", hovered: "Sunday" },
};

for (const [name, { app, day, hovered }] of Object.entries(PREFETCHERS)) {
  describe(`a prefetch in ${name}`, { concurrency: 2 }, () => {
    for (const queue of [false, true]) {
      test(`takes no place ${queue ? "in a queue" : "with a slot free"}, and its link still works`, async (t) => {
        const sale = await startSale(t, app, { queue });
        const { page, open, anteroom, admit, stats, reached, loads } = sale;
        const prefetched = page.waitForResponse(/\/tickets/);
        await open("/");
        if (hovered) await link(page, hovered).hover();
        await prefetched;
        assert.equal((await stats()).joined, 0);
        assert.ok(!reached.some(({ url }) => url.startsWith("/tickets")));
        assert.deepEqual(loads, [`${anteroom.url}/`]);

        await link(page, hovered).click();
        if (queue) {
          await untilWaitingPage(page);
          await admit();
        }
        await untilHeading(page, `A ticket for ${day}`);
        assert.equal((await stats()).joined, 1);
      });
    }
  });
}
