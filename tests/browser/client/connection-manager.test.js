// When the client holds a connection, and what it does when one fails, on a clock that the test moves.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as settle } from "node:timers/promises";
import { ConnectionManager } from "../../../public/client/connection-manager.js";
import { Poller } from "../../../public/client/poller.js";

globalThis.document = new EventTarget();
globalThis.addEventListener = (...listener) => globalThis.document.addEventListener(...listener);

const NEAR = { status: "QUEUED", position: 5, etaMs: null, revision: 1, nextPollMs: 1000 };
const FAR = { ...NEAR, position: 5000, etaMs: 600_000 };

/** Follows `from` on a network where sockets wait for the test and other connections are refused. */
function follow(t, { from = NEAR, poll = () => from, clients = 1 } = {}) {
  t.mock.timers.enable({ apis: ["setTimeout", "setInterval", "Date"] });
  t.mock.method(performance, "now", Date.now);
  const [tried, sockets, delays] = [[], [], []];
  globalThis.WebSocket = class {
    constructor() {
      tried.push("socket");
      sockets.push(this);
    }
    say = (standing) => this.onmessage({ data: JSON.stringify(standing) });
    close = () => this.onclose();
  };
  const get = async (route) => {
    tried.push(route === "stream" ? "stream" : "longPoll");
    return route === "stream" ? { ok: false } : Response.json({ ...from, held: false });
  };
  const [last] = Array.from({ length: clients }, () => {
    const poller = new Poller({
      channelName: undefined,
      connections: new ConnectionManager("auto", () => ({ url: "http://127.0.0.1", get })),
      fetchStanding: async () => poll(tried.push("poll")),
      onStanding: () => {},
      onRetry: ({ delayMs }) => delays.push(delayMs),
    });
    t.after(() => poller.stop());
    return poller.run(from);
  });

  async function pass(ms) {
    for (let passed = 0; passed < ms; passed += 50) {
      t.mock.timers.tick(50);
      await settle();
    }
  }
  return { last, tried, sockets, delays, pass };
}

test("it polls while far back, and holds a socket in place of polls near the front", async (t) => {
  const { tried, sockets, pass } = follow(t, { from: FAR, poll: (n) => (n < 3 ? FAR : NEAR) });
  await pass(3500);
  sockets[0].say(NEAR);
  await pass(20_000);
  assert.deepEqual(tried, ["poll", "poll", "poll", "socket"]);
});

test("refusals lead from socket to stream to long poll to polling, for a minute", async (t) => {
  const { tried, sockets, delays, pass } = follow(t);
  await pass(50);
  sockets[0].close();
  await pass(59_000);
  assert.deepEqual(
    tried.filter((each) => each !== "poll"),
    ["socket", "stream", "longPoll"],
  );
  assert.deepEqual(delays, []);
  await pass(3000);
  assert.equal(sockets.length, 2);
});

test("a socket that never opens is given up 2 s after the poll that it replaced", async (t) => {
  const { tried, pass } = follow(t);
  await pass(3000);
  assert.deepEqual(tried, ["socket"]);
  await pass(250);
  assert.deepEqual(tried.slice(0, 3), ["socket", "poll", "stream"]);
});

test("a socket that misses two heartbeats is given up", async (t) => {
  const { tried, sockets, pass } = follow(t);
  await pass(50);
  sockets[0].say(NEAR);
  await pass(24_000);
  assert.deepEqual(tried, ["socket"]);
  await pass(1250);
  assert.deepEqual(tried.slice(0, 3), ["socket", "poll", "stream"]);
});

test("a pushed admission ends the wait only once a poll has confirmed it", async (t) => {
  const admitted = { status: "ADMITTED", revision: 2 };
  const poll = (n) =>
    n < 3 ? Promise.reject(new Error("failed")) : { ...admitted, token: "sure" };
  const { last, sockets, pass } = follow(t, { poll });
  await pass(50);
  sockets[0].say({ ...admitted, token: "pushed" });
  await pass(5000);
  assert.equal((await last).token, "sure");
});

test("clients that are dropped together come back spread over 2 to 4 s", async (t) => {
  const { sockets, delays, pass } = follow(t, { clients: 8 });
  let draws = 0;
  t.mock.method(Math, "random", () => draws++ / 8);
  await pass(50);
  for (const socket of sockets) socket.say(NEAR);
  for (const socket of sockets) socket.close();
  await pass(4000);
  assert.deepEqual(delays, [2000, 2250, 2500, 2750, 3000, 3250, 3500, 3750]);
  assert.equal(sockets.length, 16);
});
