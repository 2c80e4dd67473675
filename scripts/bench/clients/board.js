// A board full of random scores on a server of its own, with its writers and its viewers.

import { randomBytes, randomInt } from "node:crypto";
import { once } from "node:events";
import { SignJWT } from "jose";
import WebSocket from "ws";
import { API, call } from "./client.js";
import { startMetered } from "../servers.js";
import { settings } from "../settings.js";

/** @typedef {Awaited<ReturnType<typeof startBoard>>} Board */

export const BOARD = "bench";
export const BOARD_PATH = `/boards/${BOARD}`;

/** Scores start below this, and an update adds or takes up to half of it, so members move far. */
const SPAN = 1_000_000_000;
/** More than one run of wrk sends, so that none comes round again. */
const UPDATES_A_SECOND = 20_000;

/** @param {number} members */
export async function startBoard(members) {
  const server = await startMetered();
  const secret = randomBytes(32).toString("hex");
  const body = JSON.stringify({ invites: { secret }, writesPerMinute: 10_000_000 });
  await server.admin(BOARD_PATH, { method: "PUT", body });

  const rows = Array.from({ length: members }, (_, n) => `m${n},Team ${n},${randomInt(SPAN)}\n`);
  const csv = `member,name,score\n${rows.join("")}`;
  const anyMember = () => `m${randomInt(members)}`;
  const anyUpdate = () => JSON.stringify({ member: anyMember(), add: randomInt(SPAN) - SPAN / 2 });
  /** @type {(body: string, headers?: Record<string, string>) => Promise<unknown>} */
  const post = (body, headers) =>
    server.admin(`${BOARD_PATH}/scores`, { method: "POST", body, headers });

  /** Of a random member, for the board and for an event of the same id. */
  const invite = () =>
    new SignJWT({ sub: anyMember(), aud: BOARD })
      .setProtectedHeader({ alg: "HS256" })
      .setExpirationTime("1h")
      .sign(Buffer.from(secret));

  return {
    members,
    server,
    secret,
    invite,
    fill: () => post(csv, { "Content-Type": "text/csv" }),
    update: () => post(anyUpdate()),
    /** @type {() => Promise<{boardCalls: number, messages: number}>} */
    stats: async () => JSON.parse(await server.admin(`${BOARD_PATH}/stats`)),
    /** @type {() => Promise<number>} */
    wasmBytes: async () => (await call(`${server.url}/_wasm`)).bytes,

    /**
     * @param {number} seconds
     * @returns {import("../wrk.js").Load}
     */
    load: (seconds) => ({
      server,
      method: "POST",
      path: `${API}/admin${BOARD_PATH}/scores`,
      connections: settings.connections,
      token: server.token,
      bodies: Array.from({ length: seconds * UPDATES_A_SECOND }, anyUpdate),
    }),

    /** Opens a random member's socket, and resolves once it has its snapshot. */
    async watch() {
      const url = `${server.url}${API}${BOARD_PATH}/socket`;
      const socket = new WebSocket(url, ["anteroom", await invite()]);
      await once(socket, "message");
      return socket;
    },
  };
}
