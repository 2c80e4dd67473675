// A trap in the Wasm ends what was in flight, and nothing else: the next request works.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { describe, test } from "node:test";
import { API, INVITE_SECRET, STILL, assertFromOrigin, assertProblem } from "../../support/index.js";
import { createBoard, eventually, hold, open, sleep } from "../../support/index.js";
import { NAVIGATION, startAnteroom, startOrigin } from "../../support/index.js";
import { startNotifying } from "../../support/shop/notifying.js";
import { assertInLine, untilAdmitted } from "../../support/sale.js";
import { planTrap, restartsOf, trappingWorker } from "../../support/traps.js";

const EVENT = "sale";
const SERVICE_RESTART = 1012;

/** Far more than recovery takes, and less than a long poll's own 25 seconds. */
const PROMPTLY_MS = 15_000;

function promptly(what, pending) {
  const late = sleep(PROMPTLY_MS, undefined, { ref: false });
  return Promise.race([pending, late.then(() => assert.fail(`${what} did not end`))]);
}

function assertUnavailable(response) {
  assertProblem(response, 503, "unavailable");
  assert.match(response.headers["retry-after"], /^[1-9]\d*$/);
  assert.equal(response.headers["cache-control"], "no-store");
}

/**
 * Claims that a long poll has ended in one of the two right ways. A restart wakes the edge and the
 * relay in any order. If the relay's refusal comes first, the edge answers with the visitor's place.
 */
function assertLetGo(response, position) {
  if (response.status !== 200) return assertUnavailable(response);
  assert.partialDeepStrictEqual(response.json, { status: "QUEUED", position, held: false });
}

/** A shopper, three waiters and a board, on a Worker that lasts until test `t` ends. */
async function startSale(t, options) {
  const origin = await startOrigin();
  const anteroom = await startAnteroom({ origin, worker: trappingWorker(options) });
  t.after(() => Promise.all([anteroom.stop(), origin.stop()]));
  const settings = { ...STILL, routes: ["/tickets/*"], invites: { secret: INVITE_SECRET } };
  await anteroom.createEvent(EVENT, settings);
  await anteroom.createEvent("other", STILL);
  const board = await createBoard(anteroom, "league");
  await board.write({ member: "ann", set: 1 });
  const [shopper, ...waiters] = await anteroom.queue(EVENT, 4);
  await anteroom.admit(EVENT, { count: 1 });
  await untilAdmitted(shopper);
  await assertInLine(waiters);
  return { anteroom, origin, board, shopper, waiters };
}

/** Opens one connection of each kind, and resolves once all of them are held. */
async function holdAll(t, { anteroom, board, waiters }) {
  const stream = await hold(t, "stream", waiters[0]);
  const socket = await hold(t, "socket", waiters[1]);
  const viewer = await board.watch(t);
  const longPoll = waiters[2].call("GET", "status?waitMs=25000");
  longPoll.catch(() => {});
  await Promise.all([stream.until(), socket.until()]);
  await eventually(async () => (await anteroom.stats(EVENT)).held === 3);
  return { stream, socket, viewer, longPoll };
}

/** Resolves once the origin has the request, which it answers only when `answer` is called. */
async function waitAtOrigin({ origin, shopper }, path) {
  const { promise: arrived, resolve } = Promise.withResolvers();
  origin.on(path, (_, response) => resolve(response));
  const pending = shopper.request(path, { method: "POST", body: "order" });
  pending.catch(() => {});
  const response = await arrived;
  return (status, headers) => {
    response.writeHead(status, headers).end("thanks");
    return promptly(`the request for ${path}`, pending);
  };
}

/** Claims that one request of each kind works at the first try, and that the queue is as it was. */
async function assertAllWorks(t, { anteroom, board, shopper, waiters }) {
  const [streamed, pushed, viewer] = await Promise.all([
    hold(t, "stream", waiters[0]),
    hold(t, "socket", waiters[1]),
    board.watch(t),
    anteroom.visitor("other").join(),
    anteroom.patch("other", { title: "Still here" }),
    shopper.request("/tickets/a").then(assertFromOrigin),
    anteroom.request("/about").then(assertFromOrigin),
    shopper.renew(),
    board.view(),
  ]);
  await assertInLine(waiters);
  await board.write({ member: "bob", set: 2 });
  await eventually(() => viewer.seen().top.length === 2);
  await pushed.until({ position: 2 });
  await anteroom.admit(EVENT, { count: 1 });
  await streamed.until({ status: "ADMITTED" });
  assert.partialDeepStrictEqual(await anteroom.stats(EVENT), { joined: 4, admitted: 2 });
}

/**
 * Claims that one trap caused a restart, and no run of them. A trap in a promise's callback is
 * reported late, so the bindings' own restart, and a trap on the old pointer, may each add a line.
 */
async function assertRestarted(anteroom, part) {
  const lines = await restartsOf(anteroom, part);
  assert.ok(lines.length <= 3, JSON.stringify(lines));
  assert.partialDeepStrictEqual(lines[0], { level: "error", message: "restarted" });
}

const join = ({ anteroom }) => anteroom.visitor("other").tryJoin({});
const score = ({ board }) => board.tryWrite({ member: "ann", add: 1 });

/** Where each trap springs, and the request that runs into it, if one has to be made. */
const TRAPS = {
  "a panic in the edge's handler": [{ handler: "edge.fetch", kind: "panic" }, join],
  "a stack overflow in the edge's handler": [
    { handler: "edge.fetch", kind: "overflow", calling: "_now_" },
    join,
  ],
  "an exception in the edge's handler": [
    { handler: "edge.fetch", kind: "exception", calling: "_now_" },
    join,
  ],
  "a panic in an edge's task": [{ handler: "edge.fetch", kind: "panic", later: true }, join],
  "a stack overflow in a task": [
    { handler: "Room.fetch", kind: "overflow", later: true, calling: "_now_" },
  ],
  "a trap in an object's handler": [{ handler: "Relay.fetch" }, join],
  "a trap in a promise's callback": [
    { handler: "Room.fetch", later: true, calling: "_queueMicrotask_" },
  ],
  "an exception that only the bindings see": [
    { handler: "Room.fetch", kind: "exception", later: true, calling: "_queueMicrotask_" },
  ],
  "a trap in a transaction": [{ handler: "Board.fetch", calling: "_exec_" }, score],
  "a panic in an alarm": [{ handler: "Room.alarm", kind: "panic", later: true }],
};

describe("in one isolate", { concurrency: 3 }, () => {
  for (const [cause, [trap, runInto]] of Object.entries(TRAPS)) {
    test(`${cause} ends all that is in flight, and the next requests work`, async (t) => {
      const sale = await startSale(t);
      const { stream, socket, viewer, longPoll } = await holdAll(t, sale);
      const answer = await waitAtOrigin(sale, "/tickets/pay");

      const untilSprung = await planTrap(sale.anteroom, trap);
      const response = await promptly("the request that trapped", runInto?.(sale));
      // In an object, background work may get to the trap first.
      const wasSpared = !trap.handler.startsWith("edge") && response?.status === 200;
      if (response && !wasSpared) assertUnavailable(response);
      await untilSprung();

      assertLetGo(await promptly("the long poll", longPoll), 3);
      assert.equal(await promptly("the stream", stream.ended), true);
      assert.equal(await promptly("the socket", socket.ended), SERVICE_RESTART);
      assert.equal(await promptly("the board's socket", viewer.ended), SERVICE_RESTART);
      assert.partialDeepStrictEqual(await answer(201), {
        status: 201,
        body: Buffer.from("thanks"),
      });
      await assertAllWorks(t, sale);
      await assertRestarted(sale.anteroom, "edge");
    });
  }

  test("the Worker recovers from one trap after another", async (t) => {
    const sale = await startSale(t);
    for (const later of [false, true, false, true]) {
      const socket = await hold(t, "socket", sale.waiters[0]);
      await planTrap(sale.anteroom, { handler: "edge.fetch", later });
      assertUnavailable(await promptly("the request that trapped", join(sale)));
      assert.equal(await promptly("the socket", socket.ended), SERVICE_RESTART);
    }
    await assertAllWorks(t, sale);
    assert.ok((await restartsOf(sale.anteroom)).length >= 4);
  });

  test("a page that a trap cuts short reloads by itself, but a form is not sent again", async (t) => {
    const { anteroom } = await startSale(t);
    const refreshAfter = async (method) => {
      await planTrap(anteroom, { handler: "edge.fetch" });
      const response = await anteroom.request("/tickets/a", { method, headers: NAVIGATION });
      assert.equal(response.status, 503);
      assert.match(response.text, /<h1 id="heading">One moment/);
      return response.headers.refresh;
    };
    assert.match(await refreshAfter("GET"), /^[1-4]$/);
    assert.equal(await refreshAfter("POST"), undefined);
  });

  test("a request whose body is still arriving gets its 503", async (t) => {
    const sale = await startSale(t);
    const upload = open(sale.anteroom.url, `${API}/events/other/join`, { method: "POST" });
    t.after(() => upload.destroy());
    const answered = new Promise((resolve) => upload.on("response", resolve).on("error", resolve));
    await planTrap(sale.anteroom, { handler: "edge.fetch", later: true });
    upload.write("{");

    const response = await promptly("the upload", answered);
    assert.equal(response.statusCode, 503);
    assert.equal(JSON.parse(await text(response)).code, "unavailable");
  });

  test("an origin's redirect stays behind the gate, and its release header is hidden", async (t) => {
    const sale = await startSale(t);
    const answer = await waitAtOrigin(sale, "/tickets/pay");
    await planTrap(sale.anteroom, { handler: "edge.fetch" });
    await join(sale);

    const { status, headers } = await answer(303, {
      Location: `${sale.origin.url}/thanks?order=1`,
      "Anteroom-Release": "1",
      "Set-Cookie": "order=1",
    });
    assert.equal(status, 303);
    assert.equal(headers.location, `${sale.anteroom.url}/thanks?order=1`);
    assert.equal(headers["anteroom-release"], undefined);
    assert.deepEqual(headers["set-cookie"].slice(0, 1), ["order=1"]);
    assert.match(String(headers["set-cookie"]), /anteroom_token_sale=;/, "the session is over");
  });

  for (const [when, trap] of Object.entries({
    "during the alarm": { handler: "Notifier.alarm", later: true },
    "between the write and its alarm": { handler: "Notifier.fetch", calling: "_setAlarm_" },
  })) {
    test(`a webhook is still sent, unasked, after a trap ${when}`, async (t) => {
      const anteroom = await startAnteroom({ worker: trappingWorker() });
      t.after(anteroom.stop);
      const { admin, list, receiver } = await startNotifying(t, anteroom);
      // Once its first alarm has rung, a Notifier with nobody waiting sets no other.
      await eventually(async () => (await list()).wakeUps > 0);

      const untilSprung = await planTrap(anteroom, trap);
      await admin("POST", "/deliveries/test");
      await untilSprung();
      await receiver.until("webhook.test");
    });
  }
});

describe("in isolates of their own", { concurrency: 2 }, () => {
  const apart = { apart: true };

  test("a trap at the edge leaves the streams and sockets that pass through it", async (t) => {
    const sale = await startSale(t, apart);
    const { stream, socket, viewer, longPoll } = await holdAll(t, sale);
    await planTrap(sale.anteroom, { handler: "edge.fetch", later: true });
    assertUnavailable(await promptly("the request that trapped", join(sale)));
    assertUnavailable(await promptly("the long poll", longPoll));

    await sale.anteroom.patch(EVENT, { message: "Heard" });
    await Promise.all([stream, socket].map((each) => each.until({ message: "Heard" })));
    await assertAllWorks(t, sale);
    await eventually(() => viewer.seen().top.length === 2);
    await assertRestarted(sale.anteroom, "edge");
  });

  test("a trap in one relay ends the connections of all that share its isolate", async (t) => {
    const sale = await startSale(t, apart);
    const { stream, socket, longPoll } = await holdAll(t, sale);
    const untilSprung = await planTrap(sale.anteroom, { handler: "Relay.fetch", later: true });
    await promptly("the join", join(sale));
    await untilSprung();

    const { json } = await promptly("the long poll", longPoll);
    assert.partialDeepStrictEqual(json, { position: 3, held: false });
    assert.equal(await promptly("the stream", stream.ended), true);
    assert.equal(await promptly("the socket", socket.ended), SERVICE_RESTART);
    await assertAllWorks(t, sale);
    await assertRestarted(sale.anteroom, "Relay");
    assert.deepEqual(await restartsOf(sale.anteroom, "edge"), []);
  });

  test("a trap in a board's relay closes its viewers' sockets", async (t) => {
    const sale = await startSale(t, apart);
    const viewer = await sale.board.watch(t);
    await planTrap(sale.anteroom, { handler: "BoardRelay.fetch", later: true });
    assertUnavailable(await promptly("the read", sale.anteroom.request(sale.board.path)));

    assert.equal(await promptly("the board's socket", viewer.ended), SERVICE_RESTART);
    await assertAllWorks(t, sale);
    await assertRestarted(sale.anteroom, "BoardRelay");
  });

  for (const [part, runInto] of Object.entries({
    Room: join,
    Board: score,
    Directory: ({ anteroom }) => anteroom.admin("PATCH", "/events/other", { json: { stock: 9 } }),
  })) {
    test(`a trap in the ${part}'s write is a 503, and it goes on from storage`, async (t) => {
      const sale = await startSale(t, apart);
      await planTrap(sale.anteroom, { handler: `${part}.fetch`, calling: "_transactionSync_" });
      // A heartbeat or a read may be the one that traps.
      await eventually(async () => {
        const response = await promptly("the write", runInto(sale));
        if (response.status !== 200) assertUnavailable(response);
        return (await restartsOf(sale.anteroom, part)).length > 0;
      });
      await assertAllWorks(t, sale);
      await assertRestarted(sale.anteroom, part);
    });
  }
});
