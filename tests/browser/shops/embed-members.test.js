// The element in a ranked event: guests who sign in, several tabs, and members who have lost their rank.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { decodeJwt } from "jose";
import english from "../../../public/locales/en.json" with { type: "json" };
import {
  INVITE_SECRET,
  STILL,
  createBoard,
  eventually,
  inSeconds,
  makeInvite,
} from "../../support/index.js";
import { untilAdmitted } from "../../support/sale.js";
import { startReceiver } from "../../support/shop/receiver.js";
import { assertAccessible } from "../axe.js";
import { untilText } from "../dashboard.js";
import { setInvite, startEmbedded, watchRequests } from "../embedded.js";
import { EVENT, HELD, openTab, untilPosition, untilState } from "../sale.js";

const INVITES = { secret: INVITE_SECRET, loginUrl: "/login?next={return}" };

/** The members are `m1` to `m3`, in that order, and the event has opened. */
async function startRanked(t, settings) {
  const sale = await startEmbedded(t, settings);
  const board = await createBoard(sale.anteroom, "club");
  await board.import("member,score\nm1,30\nm2,20\nm3,10");
  const ranked = { order: "ranked", board: "club", invites: INVITES, opensAt: inSeconds(-1) };
  await sale.anteroom.patch(EVENT, ranked);
  await eventually(async () => (await sale.anteroom.stats(EVENT)).ranked === 3);
  return sale;
}

const untilOrder = (page, key) =>
  untilText(page.locator("#draw"), english[key].replace("{rank}", 1));

const WAYS_TO_SIGN_IN = {
  "by a new invite attribute": (_, tabs, invite) => setInvite(tabs[1], invite),
  "in another tab": async (sale, tabs, invite) => tabs.push(await sale.open(`invite="${invite}"`)),
};

describe("a guest who signs in", { concurrency: 2 }, () => {
  for (const [how, signIn] of Object.entries(WAYS_TO_SIGN_IN)) {
    for (const [following, settings] of [
      ["polls and cookies", { blocked: HELD, mode: "cookie" }],
      ["polls and headers", { blocked: HELD }],
      ["a socket and cookies", { ...STILL, mode: "cookie" }],
      ["a socket and headers", STILL],
    ]) {
      test(`${how} takes their rank in every tab, with ${following}`, async (t) => {
        const sale = await startRanked(t, settings);
        const tabs = [];
        while (tabs.length < 2) {
          tabs.push(await sale.open());
          await untilOrder(tabs.at(-1), "ranked.guest");
        }
        await signIn(sale, tabs, await makeInvite(EVENT, "m1"));
        for (const tab of tabs) await untilOrder(tab, "ranked.member");

        await sale.anteroom.admit(EVENT, { count: 1 });
        for (const tab of tabs) {
          await tab.locator("#buy").waitFor();
          assert.equal(decodeJwt(await tab.evaluate("heard.admitted.token")).sub, "m1");
        }
      });
    }
  }

  test("on a waiting page takes their rank in the tab that holds a socket too", async (t) => {
    const sale = await startRanked(t, { ...STILL, mode: "cookie" });
    const first = await sale.profile.newPage();
    await Promise.all([first.waitForEvent("websocket"), first.goto("/tickets/a")]);
    const value = await makeInvite(EVENT, "m1");
    await sale.profile.addCookies([{ name: `anteroom_invite_${EVENT}`, value, url: sale.site }]);
    const second = await openTab(sale.profile);
    for (const tab of [first, second]) await untilOrder(tab, "ranked.member");
  });

  test("keeps their reminder, and a request that was waiting goes through", async (t) => {
    const receiver = await startReceiver(t);
    const sale = await startRanked(t, { mode: "cookie", webhook: receiver.webhook });
    const page = await sale.open();
    await untilOrder(page, "ranked.guest");
    const queue = page.locator("anteroom-queue");
    await queue.evaluate(({ client }) => client.notify("fan@example.com"));
    const refused = page.waitForResponse("**/tickets/a");
    const buying = queue.evaluate(async ({ client }) => (await client.fetch("/tickets/a")).status);
    await (await refused).finished();

    await setInvite(page, await makeInvite(EVENT, "m1"));
    await untilOrder(page, "ranked.member");
    assert.equal(await queue.evaluate(({ client }) => client.contact()), "fan@example.com");
    assert.equal(
      (await sale.anteroom.admin("GET", `/events/${EVENT}/deliveries`)).json.reminders,
      1,
    );
    await sale.anteroom.admit(EVENT, { count: 1 });
    assert.equal(await buying, 200);
  });
});

describe("the element", { concurrency: 2 }, () => {
  test("in a second tab shows the place while the first holds a connection, and leaves that alone", async (t) => {
    const sale = await startEmbedded(t, { ...STILL, mode: "cookie" });
    const sockets = [];
    sale.profile.on("page", (page) => page.on("websocket", (socket) => sockets.push(socket)));
    const first = await sale.open();
    await eventually(() => sockets.length === 1);
    const joins = watchRequests(sale.profile, "POST", "join");
    const second = await sale.open();
    await untilPosition(second, 1);
    assert.equal(
      joins.length,
      1,
      "it asks for itself, and does not wait for the first tab's next news",
    );

    await sale.anteroom.patch(EVENT, { state: "paused" });
    await Promise.all([first, second].map((tab) => untilState(tab, "paused")));
    assert.deepEqual(
      sockets.map((socket) => socket.isClosed()),
      [false],
    );
    assert.equal((await sale.anteroom.stats(EVENT)).joined, 1);
  });

  test("gives whoever it tells to sign in the link, which leads back to the page", async (t) => {
    const sale = await startRanked(t);
    const login = (page) => `${sale.anteroom.url}/login?next=${encodeURIComponent(page)}`;
    const page = await sale.open();
    const link = page.getByRole("link", { name: "Sign in" });
    assert.equal(await link.getAttribute("href"), login(page.url()));
    await assertAccessible(page);

    await sale.anteroom.patch(EVENT, { invites: { required: true } });
    await page.evaluate(() => localStorage.clear());
    await page.reload();
    await untilState(page, "refused", "invite_required");
    await page.evaluate(() => history.pushState(null, "", "/tour?seat=7"));
    await link.click();
    await page.waitForURL((url) => url.href === login(`${sale.site}/tour?seat=7`));
  });

  test("and the page tell a member why they have lost their rank", async (t) => {
    const sale = await startRanked(t, { mode: "cookie", turnSeconds: 2, lateSeconds: 2 });
    const [second, third] = [sale.anteroom.visitor(EVENT), sale.anteroom.visitor(EVENT)];
    await second.join({ invite: await makeInvite(EVENT, "m2") });
    await third.join({ invite: await makeInvite(EVENT, "m3") });
    await sale.anteroom.admit(EVENT, { count: 1 });
    await untilAdmitted(third);
    // The second has stayed away. Once their rank has lapsed, so has the first's.
    await eventually(async () => {
      await third.poll();
      return (await sale.anteroom.subject(EVENT, "m2")).status === "EXPIRED";
    });
    await third.call("POST", "leave");

    for (const [member, why] of [
      ["m1", "ranked.late"],
      ["m2", "ranked.late"],
      ["m3", "ranked.used"],
    ]) {
      await sale.profile.clearCookies();
      const element = await sale.open(`invite="${await makeInvite(EVENT, member)}"`);
      await untilOrder(element, why);
      await element.close();
      const served = await sale.profile.request.get("/tickets/a", {
        headers: { Accept: "text/html" },
      });
      assert.ok((await served.text()).includes(`>${english[why]}<`));
    }
  });
});
