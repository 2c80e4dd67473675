// The largest things that Anteroom accepts, each as steps for one server to take.

import { randomBytes, randomInt } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { API, EVENT, JOIN_PATH, call, repeat } from "../clients/client.js";
import { LONG_SESSIONS, admitVisitors, joinLoad, pollLoad } from "../loads.js";
import { figure } from "../report.js";
import { settings } from "../settings.js";
import { wrk } from "../wrk.js";
import { SHAPES, fillCatalog, pageWith } from "./catalogs.js";
import { whileRepeating } from "./watching.js";

/** @typedef {import("../servers.js").Anteroom} Anteroom */

/**
 * A case makes its events and boards, and returns its steps by name. A step may say what came of it.
 * @typedef {Record<string, () => Promise<string | void>>} Steps
 * @typedef {(server: Anteroom) => Promise<Steps>} Case
 */

/** workerd evicts an object after 10 idle seconds. */
const EVICTED_AFTER_MS = 12_000;

/** Long enough for the server to start on a join, and shorter than a batch takes to come back. */
const HANG_UP_MS = 2;

const CSV = { method: "POST", headers: { "Content-Type": "text/csv" } };

/** @param {number} size */
const scaled = (size) => Math.max(2, Math.round(size * settings.scale));

/** @param {string} text */
const describeSize = (text) => `${figure(Buffer.byteLength(text) / 1000)} kB`;

/** @type {Record<string, Case>} */
export const CASES = {
  ...Object.fromEntries(Object.entries(SHAPES).map(([name, shape]) => [name, catalog(shape)])),
  board,
  wording,
  codes,
  traffic,
  together,
};

/**
 * @param {import("./catalogs.js").Shape} shape
 * @returns {Case}
 */
function catalog(shape) {
  return async (server) => ({ "Fill the catalog": () => fillCatalog(server, shape) });
}

/** @param {Anteroom} server */
async function board(server) {
  const [members, writes] = [scaled(1_000_000), scaled(6)];
  const invites = { secret: randomBytes(32).toString("hex") };
  await server.admin("/boards/large", { method: "PUT", body: JSON.stringify({ invites }) });
  return {
    async "Import a board"() {
      const rows = Array.from({ length: members }, (_, n) => `m${n},Team ${n},${randomInt(1e9)}\n`);
      const body = `member,name,score\n${rows.join("")}`;
      await server.admin("/boards/large/scores", { ...CSV, body });
      return `${figure(members)} members`;
    },
    async "Write to it every 12 s"() {
      for (let write = 0; write < writes; write++) {
        await sleep(EVICTED_AFTER_MS);
        await writeScore(server);
      }
      return `${writes} writes`;
    },
  };
}

/** @param {Anteroom} server */
function writeScore(server) {
  const body = JSON.stringify({ member: "m0", add: 1 });
  return server.admin("/boards/large/scores", { method: "POST", body });
}

/** @param {Anteroom} server */
async function wording(server) {
  const edits = scaled(300);
  const edit = () => ({ ratePerMinute: 0, page: pageWith(randomBytes(500).toString("hex")) });
  await server.createEvent("worded", edit());
  return {
    async "Edit the wording"() {
      for (let nth = 0; nth < edits; nth++) await server.createEvent("worded", edit());
      return `${edits} edits of ${describeSize(JSON.stringify(edit()))}`;
    },
    "Read the report": () => server.admin("/events/worded/report").then(describeSize),
    "Read the audit log": () => server.admin("/audit?limit=1000").then(describeSize),
  };
}

/** @param {Anteroom} server */
async function codes(server) {
  const count = scaled(2_000_000);
  for (const event of ["coded", "copy"]) {
    await server.createEvent(event, { ratePerMinute: 0, codes: { required: true } });
  }
  await server.admin("/events/coded/codes", { ...CSV, body: "code,uses\nFANS,1000000\n" });
  const joining = { method: "POST", body: JSON.stringify({ code: "FANS" }) };
  const join = () => call(`${server.url}${API}/events/coded/join`, joining);

  let exported = "";
  return {
    async "Import codes while joining"() {
      const rows = Array.from({ length: count - 1 }, () => randomBytes(7).toString("hex"));
      const body = `code\n${rows.join("\n")}\n`;
      const importing = () => server.admin("/events/coded/codes", { ...CSV, body });
      const { longestMs, failed } = await whileRepeating(join, importing);
      return `${figure(count)} codes. The longest join took ${figure(longestMs)} ms, and ${failed} failed`;
    },
    async "Export them"() {
      exported = await server.admin("/events/coded/codes");
      return describeSize(exported);
    },
    "Import that file": () => server.admin("/events/copy/codes", { ...CSV, body: exported }),
  };
}

/**
 * Takes each step twice. Unless something leaks, the second time needs no more memory.
 * @param {Anteroom} server
 */
async function traffic(server) {
  const [requests, drops] = [scaled(200_000), scaled(10_000)];
  const [joins, polls] = [await joinLoad(server), await pollLoad(server)];
  /** @param {import("../wrk.js").Load} load */
  const send = async (load) =>
    `${figure(requests)}, of which ${(await wrk(load, { requests })).failed} failed`;
  const steps = {
    Joins: () => send(joins),
    Polls: () => send(polls),
    "Dropped connections": async () =>
      figure((await repeat(drops, () => joinAndHangUp(server.port))).length),
  };
  const again = Object.entries(steps).map(([name, step]) => [`${name} again`, step]);
  return { ...steps, ...Object.fromEntries(again) };
}

/** @param {number} port */
async function joinAndHangUp(port) {
  const socket = connect(port, "127.0.0.1");
  await once(socket, "connect");
  socket.write(`POST ${JOIN_PATH} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 0\r\n\r\n`);
  await sleep(HANG_UP_MS);
  // Waiting for the server to close its side keeps connections from piling up unread.
  await once(socket.end().resume(), "close");
}

/** @param {Anteroom} server */
async function together(server) {
  await server.createEvent(EVENT, { routes: ["/shop/*"], ratePerMinute: 0, ...LONG_SESSIONS });
  const others = { ...(await wording(server)), ...(await codes(server)), ...(await board(server)) };
  const askRoom = () => server.stats(EVENT);
  // An idle Room would be evicted, and its sessions would leave the memory.
  const withRoom = Object.entries(others).map(([name, step]) => [
    name,
    async () => (await whileRepeating(askRoom, step, 1000)).result,
  ]);
  return {
    "Fill the catalog": () => fillCatalog(server, SHAPES.routes),
    async "Start sessions"() {
      await admitVisitors(server, scaled(250_000));
      return `${figure((await askRoom()).active)} are live`;
    },
    ...Object.fromEntries(withRoom),
    async "Use every object at once"() {
      const paths = ["/events/worded/report", "/audit?limit=1000", "/events/coded/codes"];
      await Promise.all([
        askRoom(),
        writeScore(server),
        ...paths.map((path) => server.admin(path)),
      ]);
    },
  };
}
