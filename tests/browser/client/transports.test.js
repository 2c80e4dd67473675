// Each transport in Chromium: by the browser's own classes, by the client, and by the waiting page.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { decodeJwt } from "jose";
import { API, STILL, eventually } from "../../support/index.js";
import { untilAdmitted } from "../../support/sale.js";
import { EVENT, HELD, newClient, openTab, startSale, untilOnOrigin, untilState } from "../sale.js";

const ROUTES = { socket: /\/socket$/, stream: /\/stream$/, longPoll: /\/status\?cursor=/ };

/** Each runs in the page, and resolves with the token that the browser's own class hears. */
const NATIVE = {
  EventSource: (url) =>
    new Promise((resolve) => {
      const source = new EventSource(`${url}/stream`);
      source.onmessage = ({ data }) => {
        const { token } = (window.heard = JSON.parse(data));
        if (!token) return;
        source.close();
        resolve(token);
      };
    }),
  WebSocket: (url) =>
    new Promise((resolve) => {
      const socket = new WebSocket(`${url.replace("http", "ws")}/socket`);
      socket.onmessage = ({ data }) => (window.heard = JSON.parse(data));
      socket.onclose = () => resolve(window.heard.token);
    }),
};

/** Lists each connection that the profile's pages open from now on, as `{transport, page}`. */
function watchConnections(profile) {
  const opened = [];
  const note = (page) => (connection) => {
    const transport = HELD.find((each) => ROUTES[each].test(connection.url()));
    if (transport) opened.push({ transport, page });
  };
  profile.on("page", (page) => page.on("request", note(page)).on("websocket", note(page)));
  return opened;
}

/**
 * Lets one visitor in by `admit`, and then another by releasing the first. Polls are too rare to
 * bring the news. `listen` resolves once its visitor waits, with a promise of their `token`.
 */
async function admitThenRelease(sale, listen) {
  const first = await listen();
  const second = await listen();
  await sale.anteroom.admit(EVENT, { count: 2 });
  const { sid } = decodeJwt(await first.token);
  await sale.anteroom.release(EVENT, sid);
  assert.notEqual(decodeJwt(await second.token).sid, sid);
}

describe("held transports", { concurrency: 2, timeout: 90_000 }, () => {
  for (const [name, hear] of Object.entries(NATIVE)) {
    test(`the browser's ${name} gets a token after admit and after a release`, async (t) => {
      const sale = await startSale(t, { ...STILL, maxActive: 1 });
      const url = `${sale.anteroom.url}${API}/events/${EVENT}`;
      await admitThenRelease(sale, async () => {
        const page = await openTab(await sale.newProfile(), "/about");
        await page.evaluate((url) => fetch(`${url}/join`, { method: "POST" }), url);
        const token = page.evaluate(hear, url);
        await page.waitForFunction("window.heard");
        return { token };
      });
    });
  }

  for (const transport of HELD) {
    test(`the client gets a confirmed token by ${transport}, in either mode`, async (t) => {
      const sale = await startSale(t, { ...STILL, maxActive: 1 });
      const modes = ["cookie", "header"];
      await admitThenRelease(sale, async () => {
        const profile = await sale.newProfile();
        const opened = watchConnections(profile);
        const client = await newClient(profile, { transport, mode: modes.shift() });
        const last = client.evaluate(async (client) =>
          client.follow({ from: await client.join() }),
        );
        await eventually(() => opened.length > 0);
        const token = last.then(({ token }) => {
          assert.equal(decodeJwt(token).pushed, undefined);
          assert.ok(opened.every((each) => each.transport === transport));
          return token;
        });
        return { token };
      });
    });
  }

  for (const [index, transport] of HELD.entries()) {
    const blocked = HELD.slice(0, index);

    test(`the page gets in by ${transport} with ${blocked.join(" and ") || "nothing"} blocked`, async (t) => {
      const sale = await startSale(t, { ...STILL, blocked });
      const profile = await sale.newProfile();
      const opened = watchConnections(profile);
      const page = await openTab(profile);
      await eventually(() => opened.at(-1)?.transport === transport);
      await sale.anteroom.admit(EVENT, { count: 1 });
      await untilOnOrigin(page);
      assert.equal(opened.at(-1).transport, transport);
    });
  }

  test("three tabs share one socket, and outlive the tab that holds it", async (t) => {
    const sale = await startSale(t, STILL);
    const profile = await sale.newProfile();
    const opened = watchConnections(profile);
    const holder = await openTab(profile);
    await eventually(() => opened.length > 0);
    const rest = [await openTab(profile), await openTab(profile)];
    await sale.anteroom.patch(EVENT, { state: "paused" });
    await Promise.all(rest.map((tab) => untilState(tab, "paused")));
    assert.equal(opened.length, 1);

    await holder.close();
    await sale.anteroom.patch(EVENT, { state: "open" });
    await sale.anteroom.admit(EVENT, { count: 1 });
    await Promise.all(rest.map(untilOnOrigin));
    assert.equal((await sale.anteroom.stats(EVENT)).admitted, 1);
  });

  test("after a crash the page holds a socket again, and gets in in its turn", async (t) => {
    const sale = await startSale(t, STILL);
    const ahead = sale.anteroom.visitor(EVENT);
    await ahead.join();
    const page = await (await sale.newProfile()).newPage();
    const untilHeard = async () =>
      (await page.waitForEvent("websocket")).waitForEvent("framereceived");
    await Promise.all([untilHeard(), page.goto("/tickets/a")]);
    const [{ payload }] = await Promise.all([untilHeard(), sale.anteroom.restart()]);
    assert.equal(JSON.parse(payload).position, 2);

    await sale.anteroom.admit(EVENT, { count: 2 });
    await Promise.all([untilAdmitted(ahead), untilOnOrigin(page)]);
  });
});
