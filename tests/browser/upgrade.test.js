// A page that was open across a deploy: a release's scripts and cookies, against the current build.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { RELEASES, openRelease } from "../releases/open.js";
import { eventually } from "../support/index.js";
import { HELD, browser, openTab, untilOnOrigin, untilPosition } from "./sale.js";

const ROUTES = { socket: /\/socket$/, stream: /\/stream$/, longPoll: /\/status\?cursor=/ };

/** A profile that has the release's scripts, and the cookies of the visitor who is next in. */
async function openProfile(t, release) {
  const site = await openRelease(t, release);
  const { url } = site.anteroom;
  const profile = await browser.newContext({ baseURL: url });
  t.after(() => profile.close());

  const { next } = site.cast("sale");
  const cookies = next.jar.getCookiesSync(url);
  await profile.addCookies(cookies.map(({ key, value }) => ({ name: key, value, url })));
  await profile.route("/_anteroom/*.js", (route) =>
    route.fulfill({ path: site.served(route.request().url().split("/").pop()) }),
  );
  return { ...site, profile, next, admit: () => site.anteroom.admit("sale", { count: 1 }) };
}

/** Has the client follow its ticket, admits it once `isReady`, and claims that it is in. */
async function assertFollowsToAdmission(site, page, options, isReady) {
  await page.evaluate(
    async ([module, options]) => {
      window.client = new (await import(module)).AnteroomClient({ event: "sale", ...options });
      window.standings = [];
      window.last = window.client.follow({ onStanding: (it) => window.standings.push(it) });
    },
    ["/_anteroom/client.js", options],
  );
  const first = await eventually(() => page.evaluate(() => window.standings[0] ?? false));
  assert.partialDeepStrictEqual(first, { status: "QUEUED", position: 1 });
  // A transport that is slow to open is set aside for a minute.
  await eventually(isReady, { timeoutMs: 90_000 });

  await site.admit();
  const { token } = await page.evaluate(() => window.last);
  const { sid } = await site.verify(token, "sale");
  const renewed = await page.evaluate(() => window.client.renew());
  assert.equal((await site.verify(renewed.token, "sale")).sid, sid);
  const guarded = await page.evaluate(async () => (await window.client.fetch("/tickets/a")).status);
  assert.equal(guarded, 200);
  assert.equal((await site.anteroom.stats("sale")).joined, 51);
}

for (const release of RELEASES) {
  describe(`the scripts of ${release}`, { concurrency: 2 }, () => {
    test("the client polls its ticket to admission, with headers", async (t) => {
      const site = await openProfile(t, release);
      await site.profile.clearCookies();
      const page = await openTab(site.profile, "/about");
      await page.evaluate((ticket) => {
        const key = `anteroom ${location.origin}/_anteroom/v1/events/sale`;
        localStorage.setItem(key, JSON.stringify({ ticket }));
      }, site.next.before.ticket);
      const hasPolledAgain = () => page.evaluate(() => window.standings.length > 1);
      const options = { mode: "header", transport: "poll" };
      await assertFollowsToAdmission(site, page, options, hasPolledAgain);
    });

    for (const transport of HELD) {
      test(`the client follows its ticket to admission over a ${transport}`, async (t) => {
        const site = await openProfile(t, release);
        const page = await openTab(site.profile, "/about");
        const urls = [];
        const note = (connection) => urls.push(connection.url());
        page.on("request", note).on("websocket", note);
        const isHeld = async () =>
          urls.some((url) => ROUTES[transport].test(url)) &&
          (await site.anteroom.stats("sale")).held === 1;
        await assertFollowsToAdmission(site, page, { transport }, isHeld);
      });
    }

    test("the waiting page goes on to the site", async (t) => {
      const site = await openProfile(t, release);
      const oldPage = (route) => route.fulfill({ status: 429, path: site.served("waiting.html") });
      await site.profile.route("/tickets/a", oldPage, { times: 1 });
      const page = await openTab(site.profile, "/tickets/a");
      await untilPosition(page, 1);
      await site.admit();
      await untilOnOrigin(page);
      assert.equal((await site.anteroom.stats("sale")).joined, 51);
    });

    test("the element finds its place, and shows its children once in", async (t) => {
      const site = await openProfile(t, release);
      site.origin.on("/tour", (_, response) => {
        response.writeHead(200, { "Content-Type": "text/html; charset=utf-8" });
        response.end(`<!doctype html><script type="module" src="/_anteroom/embed.js"></script>
          <anteroom-queue event="sale"><button id="buy">Buy</button></anteroom-queue>`);
      });
      const page = await openTab(site.profile, "/tour");
      await untilPosition(page, 1);
      await site.admit();
      await page.locator('anteroom-queue[state="admitted"] #buy').waitFor();
    });

    test("the board module follows a board live", async (t) => {
      const site = await openProfile(t, release);
      const page = await openTab(site.profile, "/about");
      await page.evaluate(
        async ([module, invite]) => {
          void (await import(module)).followBoard({
            board: "league",
            invite,
            onBoard: ({ top, me }) => (window.seen = [top.map(({ name }) => name), me.rank]),
            onConnection: (connection) => (window.connection = connection),
          });
        },
        ["/_anteroom/board.js", await site.invite("league", "cy")],
      );
      const untilSeen = (...expected) =>
        eventually(async () => {
          const seen = await page.evaluate(() => [window.connection, ...window.seen]);
          assert.deepEqual(seen, ["live", ...expected]);
        });
      await untilSeen(["Ada", "Fay", "Bo"], 5);
      const json = { member: "cy", set: 850 };
      await site.anteroom.admin("POST", "/boards/league/scores", { json });
      await untilSeen(["Ada", "Cy", "Fay"], 2);
    });
  });
}
