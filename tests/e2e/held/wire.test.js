// What each held transport puts on the wire, and what it refuses.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { STILL, assertProblem, eventually, hold, startSite } from "../../support/index.js";
import { untilAdmitted } from "../../support/sale.js";

const { anteroom } = await startSite();

const CONNECTIONS_PER_TICKET = 8;

let events = 0;

async function lineUp(count, settings) {
  const event = `sale-${++events}`;
  await anteroom.createEvent(event, { ratePerMinute: 0, ...settings });
  return [event, ...(await anteroom.queue(event, count))];
}

async function longPoll(visitor, query = "") {
  const response = await visitor.call("GET", `status?cursor=${visitor.standing.revision}${query}`);
  assert.equal(response.status, 200, response.text);
  assert.equal(response.headers["cache-control"], "no-store");
  return response.json;
}

describe("on the wire", { concurrency: true }, () => {
  test("a long poll misses nothing that happened between requests", async () => {
    const [event, visitor] = await lineUp(1);
    await anteroom.patch(event, { message: "Row A has gone" });
    assert.equal((await longPoll(visitor)).message, "Row A has gone");
  });

  test("a long poll is not released by a moving position", async () => {
    const [event, first, second] = await lineUp(2, STILL);
    const asked = performance.now();
    const answer = longPoll(second, "&waitMs=3000");
    await anteroom.admit(event, { count: 1 });
    await untilAdmitted(first);
    assert.equal((await answer).status, "QUEUED");
    assert.ok(performance.now() - asked > 2900);
  });

  test("long polls that end together are told to return apart", async () => {
    const [, ...visitors] = await lineUp(10, { poll: { minMs: 1000, maxMs: 60_000 } });
    const answers = await Promise.all(visitors.map((each) => longPoll(each, "&waitMs=500")));
    const delays = answers.map(({ nextPollMs }) => nextPollMs);
    assert.ok(Math.min(...delays) >= 1000 && Math.max(...delays) <= 2000, `${delays}`);
    assert.ok(new Set(delays).size > 5, `${delays}`);
  });

  test("a long poll sets the token's cookie", async () => {
    const [event, visitor] = await lineUp(1, STILL);
    const answer = longPoll(visitor);
    await eventually(async () => (await anteroom.stats(event)).held === 1);
    await anteroom.admit(event, { count: 1 });
    const { token } = await answer;
    assert.ok(visitor.jar.getCookieStringSync(anteroom.url).includes(`_token_${event}=${token}`));
  });

  test("a long poll shorter than its relay's round is still answered", async () => {
    const [, visitor] = await lineUp(1, STILL);
    const standing = await longPoll(visitor, "&waitMs=1");
    assert.partialDeepStrictEqual(standing, { status: "QUEUED", position: 1 });
    assert.equal(standing.held, undefined);
  });

  test("a cursor or a wait that is not a number is refused", async () => {
    const [, visitor] = await lineUp(1);
    for (const query of ["cursor=soon", "cursor=1&waitMs=long"]) {
      assertProblem(await visitor.call("GET", `status?${query}`), 400, "invalid_request");
    }
  });

  test("streams start with a jittered retry, then the standing under its revision", async (t) => {
    const [, ...visitors] = await lineUp(6);
    const retries = [];
    for (const visitor of visitors) {
      const { response, lines, until } = await hold(t, "stream", visitor);
      const { revision } = await until({ status: "QUEUED" });
      assert.match(response.headers["content-type"], /^text\/event-stream/);
      assert.match(response.headers["cache-control"], /no-store/);
      assert.ok(lines.some((line) => line.replace(" ", "") === `id:${revision}`));
      retries.push(Number(lines[0].match(/^retry: ?(\d+)$/)[1]));
    }
    assert.ok(Math.min(...retries) >= 1000 && Math.max(...retries) <= 5000, `${retries}`);
    assert.ok(new Set(retries).size > 3, `${retries}`);
  });

  test("a resumed stream gets what it missed, and nothing older", async (t) => {
    const [event, visitor] = await lineUp(1, STILL);
    const before = await hold(t, "stream", visitor);
    const { revision } = await before.until();
    before.close();
    await anteroom.patch(event, { message: "Row A has gone" });

    const after = await hold(t, "stream", visitor, { headers: { "Last-Event-ID": revision } });
    await after.until({ message: "Row A has gone" });
    assert.ok(after.standings.every((each) => each.revision >= revision));
  });

  test("a quiet stream and a quiet socket have heartbeats", async (t) => {
    const [, visitor] = await lineUp(1, STILL);
    const [stream, socket] = [await hold(t, "stream", visitor), await hold(t, "socket", visitor)];
    await eventually(() => stream.lines.some((line) => line.startsWith(":")));
    await eventually(() => socket.standings.length > 1);
  });

  for (const [transport, cleanEnd] of [
    ["stream", true],
    ["socket", 1000],
  ]) {
    test(`a ${transport} follows the position, and ends cleanly on admission`, async (t) => {
      const [event, first, second] = await lineUp(2, STILL);
      const connection = await hold(t, transport, second);
      await connection.until({ position: 2 });
      await anteroom.admit(event, { count: 1 });
      await untilAdmitted(first);
      await connection.until({ position: 1 });
      await anteroom.admit(event, { count: 1 });
      assert.equal(await connection.ended, cleanEnd);
      assert.equal(connection.standings.at(-1).status, "ADMITTED");
    });

    test(`a ${transport} needs a good ticket`, async (t) => {
      const [, visitor] = await lineUp(1);
      const opening = hold(t, transport, visitor, { headers: { "Anteroom-Ticket": "forged" } });
      await assert.rejects(opening, { status: 401, code: "invalid_ticket" });
    });
  }

  test("a socket takes its ticket as a subprotocol", async (t) => {
    const [, visitor] = await lineUp(1);
    for (const protocols of [["anteroom", visitor.ticket], [visitor.ticket]]) {
      const { socket, until } = await hold(t, "socket", visitor, { protocols });
      assert.equal(socket.protocol, protocols[0]);
      assert.equal((await until()).position, 1);
    }
  });

  test("a socket opens for its own site only", async (t) => {
    const [, visitor] = await lineUp(1);
    const openFrom = (Origin) => hold(t, "socket", visitor, { headers: { Origin } });
    await (await openFrom(anteroom.url)).until({ position: 1 });
    const refusal = { status: 403, code: "origin_not_allowed" };
    await assert.rejects(openFrom("https://other.example"), refusal);
  });

  test("the socket's route needs an upgrade", async () => {
    const [, visitor] = await lineUp(1);
    assertProblem(await visitor.call("GET", "socket"), 426, "upgrade_required");
  });

  test("a socket answers ping, and closes on anything else", async (t) => {
    const [, visitor] = await lineUp(1);
    const { socket, texts, ended } = await hold(t, "socket", visitor);
    socket.send("ping");
    await eventually(() => texts.includes("pong"));
    socket.send("hello");
    assert.equal(await ended, 1003);
  });

  test("past its bound a ticket is sent back to polling, with its place", async (t) => {
    const [, visitor, other] = await lineUp(2, STILL);
    const open = [];
    while (open.length < CONNECTIONS_PER_TICKET) open.push(await hold(t, "socket", visitor));

    for (const transport of ["stream", "socket"]) {
      const refusal = { status: 503, code: "too_many_connections" };
      await assert.rejects(hold(t, transport, visitor), refusal);
    }
    assert.partialDeepStrictEqual(await longPoll(visitor), { held: false, position: 1 });
    assert.equal((await visitor.poll()).position, 1);
    await (await hold(t, "socket", other)).until({ position: 2 });

    open[0].close();
    await eventually(() => hold(t, "socket", visitor));
  });

  test("clients that never read delay nobody behind them", async (t) => {
    const [event, ...visitors] = await lineUp(3, STILL);
    (await hold(t, "stream", visitors[0])).response.pause();
    (await hold(t, "socket", visitors[1])).socket.pause();
    const reader = await hold(t, "stream", visitors[2]);
    await anteroom.admit(event, { count: 3 });
    assert.ok((await reader.until({ status: "ADMITTED" })).token);
  });
});
