// From the waiting page to the page that the visitor asked for, with one place all the way.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { eventually } from "../../support/index.js";
import {
  EVENT,
  HELD,
  openTab,
  startSale,
  untilOnOrigin,
  untilPolled,
  untilPosition,
} from "../sale.js";

describe("a visitor's journey", { concurrency: 2 }, () => {
  for (const javaScriptEnabled of [true, false]) {
    const how = `${javaScriptEnabled ? "with" : "without"} JavaScript`;

    test(`the place falls and the visitor lands where they asked, ${how}`, async (t) => {
      const sale = await startSale(t, { ahead: 3 });
      const path = "/tickets/a?x=1&x=2&y=%2B";
      const page = await sale.visit(`${path}#seat`, { javaScriptEnabled });
      await untilPosition(page, 4);

      await sale.admitOthers(3);
      await untilPosition(page, 1);
      assert.equal(sale.origin.seen(path).length, 0);

      await sale.anteroom.admit(EVENT, { count: 1 });
      await untilOnOrigin(page);
      // The server never sees a fragment, and only a script can reload a page and keep one.
      assert.equal(page.url(), sale.anteroom.url + path + (javaScriptEnabled ? "#seat" : ""));
      assert.equal(sale.origin.seen(path).length, 1);
    });
  }

  test("a reload and a reopened browser keep the one place", async (t) => {
    const sale = await startSale(t, { ahead: 2 });
    const page = await sale.visit();
    await page.reload();
    await untilPosition(page, 3);

    // Closing a browser drops the cookies that have no lifetime.
    const cookies = (await page.context().cookies()).filter(({ expires }) => expires > 0);
    await page.context().close();
    const reopened = await sale.visit("/tickets/a", { storageState: { cookies, origins: [] } });
    await untilPosition(reopened, 3);
    assert.equal((await sale.anteroom.stats(EVENT)).joined, 3);
  });

  for (const locks of [true, false]) {
    const how = `${locks ? "with" : "without"} Web Locks`;

    test(`five tabs share one place and one poller, and outlive it, ${how}`, async (t) => {
      const sale = await startSale(t, { ahead: 1, blocked: HELD });
      const profile = await sale.newProfile();
      if (!locks) await profile.addInitScript("delete Navigator.prototype.locks");
      const tabs = [];
      for (let i = 0; i < 5; i++) tabs.push(await openTab(profile));

      const pollers = [];
      profile.on("request", (request) => {
        if (request.url().endsWith("/status")) pollers.push(request.frame().page());
      });
      await eventually(() => pollers.length >= 5 && new Set(pollers.slice(-5)).size === 1);
      await pollers.at(-1).close();
      const rest = tabs.filter((tab) => !tab.isClosed());

      await sale.admitOthers(1);
      await Promise.all(rest.map((tab) => untilPosition(tab, 1)));
      await sale.anteroom.admit(EVENT, { count: 1 });
      await Promise.all(rest.map(untilOnOrigin));
      const { joined, admitted } = await sale.anteroom.stats(EVENT);
      assert.deepEqual({ joined, admitted }, { joined: 2, admitted: 2 });
    });
  }

  test("a tab does not wait on another that is stuck in the middle of a poll", async (t) => {
    const sale = await startSale(t, { blocked: HELD });
    const stuck = await sale.visit();
    await untilPolled(stuck, HELD.length);
    await stuck.evaluate(`new Promise((polling) => {
      window.fetch = () => new Promise(polling);
    }).then(() => {})`);

    const page = await openTab(stuck.context());
    await sale.anteroom.admit(EVENT, { count: 1 });
    await untilOnOrigin(page);
    assert.equal(await page.title(), "Origin");
  });

  test("one browser holds separate places in two events", async (t) => {
    const sale = await startSale(t, { blocked: HELD });
    await sale.anteroom.createEvent("merch", { routes: ["/merch/*"], ratePerMinute: 0 });
    await sale.anteroom.queue("merch", 2);
    await eventually(async () => (await sale.anteroom.request("/merch/a")).status === 429);
    const tickets = await sale.visit();
    const merch = await openTab(tickets.context(), "/merch/a");
    await untilPosition(tickets, 1);
    await untilPosition(merch, 3);

    await sale.anteroom.admit(EVENT, { count: 1 });
    await untilOnOrigin(tickets);
    await untilPolled(merch);
    assert.equal((await merch.reload()).status(), 429);
    await untilPosition(merch, 3);
  });
});
