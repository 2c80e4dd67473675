// Links that a framework's router follows by script, from an open page to a guarded one.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { CHECKOUT, link, startSale, untilDialog, untilHeading, untilWaitingPage } from "./sale.js";

const NUXT_ROUTES = ["/tickets/*", "/api/tickets"];
const PRERENDERED = {
  app: "nuxt",
  from: "/prerendered",
  to: "/tickets/prerendered",
  routes: NUXT_ROUTES,
};

/** `from` is the open page, and `to` is where its link leads. The rest goes to `startSale`. */
const ROUTERS = {
  "Next.js": { app: "nextjs" },
  "Next.js without shop.js": { app: "nextjs", untagged: true },
  "Next.js's Pages Router": { app: "next-pages" },
  "React Router": { app: "react-router" },
  "React Router without shop.js": { app: "react-router", untagged: true },
  SvelteKit: { app: "sveltekit" },
  Inertia: { app: "inertia" },
  "Nuxt, to a prerendered page": PRERENDERED,
  "Nuxt without shop.js, to a prerendered page": { ...PRERENDERED, untagged: true },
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

for (const queue of [false, true]) {
  test(`a Nuxt page that calls its own API ${queue ? "waits in the dialog" : "goes straight in"}`, async (t) => {
    const sale = await startSale(t, "nuxt", { queue, routes: NUXT_ROUTES });
    const { page, open, admit, loads, errors } = sale;
    await open("/");
    await link(page).click();
    if (queue) {
      await untilDialog(page);
      await admit();
    }
    await untilHeading(page, "A ticket for saturday");
    assert.equal(loads.length, 1);
    assert.deepEqual(errors, []);
  });
}

/**
 * Each prefetches a link that is in view, or one that is `hovered`. The gate cannot tell an
 * `unmarked` prefetch from a click, so that one takes a free slot.
 */
const PREFETCHERS = {
  "Next.js": { app: "nextjs" },
  "React Router": { app: "react-router" },
  Inertia: { app: "inertia", hovered: "Sunday" },
  SvelteKit: { app: "sveltekit", hovered: "Sunday", unmarked: true },
  Nuxt: { app: "nuxt", from: "/prefetching", unmarked: true },
};

for (const [name, { app, from = "/", hovered, unmarked }] of Object.entries(PREFETCHERS)) {
  describe(`a prefetch in ${name}`, { concurrency: 2 }, () => {
    for (const queue of [false, true]) {
      const enters = unmarked && !queue;
      const claim = enters ? "takes a place" : "takes no place";
      test(`${claim} ${queue ? "in a queue" : "if a slot is free"}, and its link still works`, async (t) => {
        const sale = await startSale(t, app, { queue });
        const { page, open, anteroom, admit, stats, reached, loads } = sale;
        const isLast = (response) => !response.headers().location;
        const prefetched = page.waitForResponse(
          (response) => response.url().includes("/tickets") && isLast(response),
        );
        await open(from);
        if (hovered) await link(page, hovered).hover();
        await prefetched;
        assert.equal((await stats()).joined, enters ? 1 : 0);
        assert.equal(
          reached.filter(({ url }) => url.startsWith("/tickets")).length,
          enters ? 1 : 0,
        );
        assert.deepEqual(loads, [anteroom.url + from]);

        await link(page, hovered).click();
        if (queue) {
          await untilWaitingPage(page);
          await admit();
        }
        await untilHeading(page, `A ticket for ${hovered?.toLowerCase() ?? "saturday"}`);
        assert.equal((await stats()).joined, 1);
      });
    }
  });
}
