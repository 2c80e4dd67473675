// The board page and its client module, as viewers meet them.

import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { createBoard } from "../../support/boards.js";
import { launchBrowser } from "../../support/browsers/browser.js";
import { HOUR, eventually, inSeconds, startAnteroom, startSite } from "../../support/index.js";
import { assertAccessible } from "../axe.js";

const { anteroom, origin } = await startSite();
const browser = await launchBrowser();
after(() => browser.close());

const SOCKET = /\/socket/;
const PHONE = { viewport: { width: 320, height: 568 } };
const FIRST_ROWS = ["1|Red|30", "2|Green|20", "3|Blue|10"];

/** A board that shows FIRST_ROWS. */
async function startBoard(id, settings, server = anteroom) {
  const board = await createBoard(server, id, settings);
  await board.import("member,name,score\nred,Red,30\ngreen,Green,20\nblue,Blue,10");
  return board;
}

async function newPage(t, options) {
  const profile = await browser.newContext({ baseURL: anteroom.url, locale: "en-GB", ...options });
  const faults = [];
  profile.on("weberror", (fault) => faults.push(fault.error().stack));
  t.after(async () => {
    await profile.close();
    assert.deepEqual(faults, []);
  });
  return profile.newPage();
}

/** Opens the board's page, with `member`'s invite in a cookie, once `prepare` has had the tab. */
async function view(t, board, { member, prepare, ...options } = {}) {
  const page = await newPage(t, options);
  if (member) {
    const cookie = { name: `anteroom_invite_${board.id}`, value: await board.invite(member) };
    await page.context().addCookies([{ ...cookie, url: anteroom.url }]);
  }
  await prepare?.(page);
  await page.goto(`${board.path}/page`);
  return page;
}

/** Stands between a page and its sockets, and loses whatever the server says while `losing`. */
function tapSockets() {
  const tap = {
    urls: [],
    passed: [],
    lost: [],
    losing: false,
    prepare: (page) =>
      page.routeWebSocket(SOCKET, (socket) => {
        tap.urls.push(socket.url());
        socket.connectToServer().onMessage((message) => {
          (tap.losing ? tap.lost : tap.passed).push(message);
          if (!tap.losing) socket.send(message);
        });
      }),
  };
  return tap;
}

/** Headless Chromium shows every tab, so the page is told otherwise. */
function setHidden(page, hidden) {
  return page.evaluate(`
    Object.defineProperty(document, "hidden", { value: ${hidden}, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));`);
}

const untilEqual = (read, expected) =>
  eventually(async () => assert.deepEqual(await read(), expected));
const untilState = (page, state) => page.locator(`main[data-state="${state}"]`).waitFor();
const untilStat = (board, name, count) =>
  untilEqual(async () => (await board.stats())[name], count);

/** Each row is written as it shows, with bars between its cells. */
function untilRows(page, rows) {
  const read = (all) => all.map(({ cells }) => [...cells].map((c) => c.innerText.trim()).join("|"));
  return untilEqual(() => page.locator("tbody tr").evaluateAll(read), rows);
}

describe("the board page", { concurrency: 4 }, () => {
  test("reconnects after a restart, and shows what it missed", async (t) => {
    const own = await startAnteroom();
    t.after(() => own.stop());
    const board = await startBoard("restart", {}, own);
    const page = await view(t, board, { baseURL: own.url });
    await untilRows(page, FIRST_ROWS);

    await own.kill();
    await untilState(page, "reconnecting");
    await untilRows(page, FIRST_ROWS);
    await own.restart();
    await board.write({ member: "red", add: 1 });
    await untilState(page, "live");
    await untilRows(page, FIRST_ROWS.with(0, "1|Red|31"));
  });

  test("polls while sockets are blocked, and takes a socket once they are not", async (t) => {
    const board = await startBoard("blocked");
    let blocked = true;
    const prepare = (page) =>
      page.routeWebSocket(SOCKET, (socket) =>
        blocked ? socket.close() : socket.connectToServer(),
      );
    const page = await view(t, board, { member: "blue", prepare });
    await untilState(page, "polling");

    await board.write({ member: "blue", add: 1 });
    await untilRows(page, FIRST_ROWS.with(2, "3|Blue You|11"));
    assert.equal((await board.stats()).snapshots, 0);
    blocked = false;
    await untilState(page, "live");
  });

  test("recovers from a missed message with one resync", async (t) => {
    const board = await startBoard("gap");
    const tap = tapSockets();
    const page = await view(t, board, tap);
    await untilRows(page, FIRST_ROWS);

    tap.losing = true;
    await board.write({ member: "red", add: 5 });
    await eventually(() => tap.lost.length === 1);
    tap.losing = false;
    await board.write({ member: "blue", add: 5 });
    await untilRows(page, ["1|Red|35", "2|Green|20", "3|Blue|15"]);
    await untilState(page, "live");
    await untilStat(board, "snapshots", 2);
    await untilStat(board, "resyncs", 1);
  });

  test("keeps a quiet socket that answers a ping, and replaces one that does not", async (t) => {
    const board = await startBoard("silent");
    const tap = tapSockets();
    const prepare = (page) => page.clock.install().then(() => tap.prepare(page));
    const page = await view(t, board, { prepare });
    await untilState(page, "live");

    await page.clock.fastForward(20_000);
    await eventually(() => tap.passed.includes("pong"));
    await board.write({ member: "red", add: 1 });
    await untilRows(page, FIRST_ROWS.with(0, "1|Red|31"));
    assert.equal(tap.urls.length, 1);

    tap.losing = true;
    await page.clock.fastForward(20_000);
    await eventually(() => tap.lost.includes("pong"));
    tap.losing = false;
    await page.clock.fastForward(5_000);
    await untilStat(board, "resyncs", 1);
    await untilState(page, "live");
  });

  test("says so when its board is deleted", async (t) => {
    const board = await startBoard("deleted");
    const page = await view(t, board);
    await untilState(page, "live");
    await board.admin("DELETE");
    await untilState(page, "gone");
    assert.match(await page.getByRole("status").innerText(), /no longer available/);
    assert.equal(await page.isVisible("table"), false);
  });

  test("shows two viewers a board from empty to final, each in their own locale", async (t) => {
    const board = await createBoard(anteroom, "season", { endsAt: inSeconds(HOUR) });
    const pages = await Promise.all([view(t, board), view(t, board, { locale: "de-DE" })]);
    const [british, german] = pages;
    await british.getByText("Nobody has scored yet.").waitFor();
    assert.match(await british.innerText("#ends"), /^Ends .*\d\d:\d\d/);

    await board.write({ member: "red", name: "Red", add: 1200 });
    await board.write({ member: "unnamed", add: 3400 });
    await untilRows(british, ["1|Anonymous|3,400", "2|Red|1,200"]);
    await untilRows(german, ["1|Anonymous|3.400", "2|Red|1.200"]);

    await board.remove("unnamed");
    await board.patch({ title: "Spring", endsAt: inSeconds(1) });
    for (const page of pages) await untilState(page, "final");
    await untilRows(british, ["1|Red|1,200"]);
    await untilRows(german, ["1|Red|1.200"]);
    assert.deepEqual([await german.title(), await german.innerText("h1")], ["Spring", "Spring"]);
    assert.match(await british.innerText("#ends"), /^Ended /);
    await untilStat(board, "viewers", 0);
    assert.equal((await board.stats()).snapshots, 2);
  });

  test("unsubscribes while hidden, and catches up when shown", async (t) => {
    const board = await startBoard("hidden");
    const page = await view(t, board);
    await untilStat(board, "viewers", 1);
    await untilRows(page, FIRST_ROWS);

    await setHidden(page, true);
    await untilStat(board, "viewers", 0);
    await board.write({ member: "red", add: 1 });
    await untilRows(page, FIRST_ROWS);

    await setHidden(page, false);
    await untilRows(page, FIRST_ROWS.with(0, "1|Red|31"));
    await untilStat(board, "snapshots", 2);
    assert.equal((await board.stats()).resyncs, 0);
  });

  test("shows a member their own row, beneath the top and then in it", async (t) => {
    const board = await startBoard("own", { top: 2, title: "Spring", endsAt: inSeconds(HOUR) });
    const page = await view(t, board, { member: "gold" });
    await page.getByText("You’re not on this board yet.").waitFor();

    await board.write({ member: "gold", name: "Gold", set: 1 });
    await untilRows(page, ["1|Red|30", "2|Green|20", "4|Gold You|1"]);
    await assertAccessible(page);
    await board.write({ member: "gold", set: 25 });
    await untilRows(page, ["1|Red|30", "2|Gold You|25"]);
    assert.equal(await page.isVisible("#note"), false);
  });

  test("keeps names as text, and fits the longest name and score on a phone", async (t) => {
    const markup = "<img src=x><b>bold</b>&amp;";
    const board = await createBoard(anteroom, "names", { title: markup });
    const names = [markup, "W".repeat(100), "אלוף העונה!"];
    for (const [index, name] of names.entries()) {
      await board.write({ member: `m${index}`, name, set: Number.MAX_SAFE_INTEGER });
    }
    const page = await view(t, board, PHONE);
    const rows = names.map((name, index) => `${index + 1}|${name}|9,007,199,254,740,991`);
    await untilRows(page, rows);
    assert.equal(await page.innerText("h1"), markup);
    assert.equal(await page.locator("img, b").count(), 0);
    assert.equal(await page.locator("bdi:dir(rtl)").innerText(), names[2]);
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 320);
    await assertAccessible(page);
  });
});

describe("the board client, on another site", () => {
  /** Follows until the first board has come, and gives that and how the following ended. */
  async function followOnce(page, options) {
    await page.goto(`${origin.url}/scores`);
    return page.evaluate(
      async ([module, options]) => {
        const { AnteroomError, followBoard } = await import(module);
        const stop = new AbortController();
        const onBoard = (board) => stop.abort(board);
        const ending = await followBoard({ ...options, onBoard, signal: stop.signal }).catch(
          (error) => (error instanceof AnteroomError ? `${error.status} ${error.code}` : error),
        );
        return { board: stop.signal.reason, ending };
      },
      [`${anteroom.url}/_anteroom/board.js`, options],
    );
  }

  test("sends an invite outside the URL, and gets the same board by socket and by poll", async (t) => {
    const board = await startBoard("elsewhere");
    const options = { board: board.id, invite: await board.invite("green") };
    const expected = { board: await board.view("green"), ending: null };
    const page = await newPage(t);
    const urls = [];
    page.on("websocket", (socket) => urls.push(socket.url()));
    assert.deepEqual(await followOnce(page, options), expected);
    assert.deepEqual(urls, [`${anteroom.url.replace("http", "ws")}${board.path}/socket`]);

    await page.routeWebSocket(SOCKET, (socket) => socket.close());
    assert.deepEqual(await followOnce(page, options), expected);
  });

  test("stops with the reason at an unknown board or a bad invite", async (t) => {
    const board = await startBoard("refusing");
    const page = await newPage(t);
    for (const [options, ending] of [
      [{ board: "nowhere" }, "404 unknown_board"],
      [{ invite: "not an invite" }, "403 invalid_invite"],
      [{ invite: await board.invite("red", { aud: "another" }) }, "403 invalid_invite"],
      [{ invite: await board.invite("red", { exp: 1 }) }, "403 expired_invite"],
    ]) {
      assert.equal((await followOnce(page, { board: board.id, ...options })).ending, ending);
    }
  });
});
