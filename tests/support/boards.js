// A board, as its operator and its viewers reach it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { json as readJson } from "node:stream/consumers";
import WebSocket from "ws";
import { eventually } from "./eventually.js";
import { Refusal } from "./held.js";
import { INVITE_SECRET, makeInvite } from "./shop/invites.js";
import { API } from "./visitor.js";

function answerOf(response) {
  assert.equal(response.status, 200, response.text);
  return response.json;
}

/** Makes a board that takes invites, and returns its controls. Those named `try…` may be refused. */
export async function createBoard(anteroom, id, settings) {
  const path = `${API}/boards/${id}`;
  const admin = (method, route = "", options = {}) =>
    anteroom.admin(method, `/boards/${id}${route}`, options);
  const memberRoute = (member) => `/members/${encodeURIComponent(member)}`;
  const tryWrite = (json, headers) => admin("POST", "/scores", { json, headers });
  const tryImport = (body, type = "text/csv") =>
    admin("POST", "/scores", { body, headers: { "Content-Type": type } });
  const invite = (member, claims) => makeInvite(id, member, claims);

  const json = { invites: { secret: INVITE_SECRET }, ...settings };
  answerOf(await admin("PUT", "", { json }));

  return {
    id,
    /** Of the public routes. */
    path,
    admin,
    invite,
    tryWrite,
    tryImport,
    write: async (json, headers) => answerOf(await tryWrite(json, headers)),
    import: async (csv, type) => answerOf(await tryImport(csv, type)),
    export: async () => (await admin("GET", "/scores")).text,
    patch: async (json) => answerOf(await admin("PATCH", "", { json })),
    stats: async () => answerOf(await admin("GET", "/stats")),
    tryMember: (member) => admin("GET", memberRoute(member)),
    member: async (member) => answerOf(await admin("GET", memberRoute(member))),

    async remove(member) {
      const response = await admin("DELETE", memberRoute(member));
      assert.equal(response.status, 204, response.text);
    },

    /** What the public sees, or one `member`. */
    async view(member) {
      const headers = member ? { "Anteroom-Invite": await invite(member) } : {};
      return answerOf(await anteroom.request(path, { headers }));
    },

    /** Opens a socket that lasts until test `t` ends, with `member`'s invite if one is named. */
    async watch(t, { member, query = "", headers } = {}) {
      const protocols = member ? ["anteroom", await invite(member)] : [];
      return openViewer(t, `${anteroom.url}${path}/socket${query}`, protocols, headers);
    },
  };
}

/** Resolves once the snapshot has come. `ended` gives the close code. */
async function openViewer(t, url, protocols, headers) {
  // workerd can keep the TCP connection for seconds after the closing handshake.
  const socket = new WebSocket(url, protocols, { headers, closeTimeout: 200 });
  t.after(() => socket.terminate());
  const messages = [];
  socket.on("message", (data) => String(data).startsWith("{") && messages.push(JSON.parse(data)));
  const ended = new Promise((resolve) => socket.on("close", resolve));
  await new Promise((resolve, reject) => {
    once(socket, "message").then(resolve, reject);
    ended.then((code) => reject(new Error(`closed with ${code} before a snapshot`)));
    socket.on("unexpected-response", async (_, response) => {
      reject(new Refusal(response, await readJson(response)));
    });
  });

  /** The board as the messages so far describe it. */
  const seen = () => messages.reduce(applyMessage, {});
  /** Waits until what is seen has exactly these values in these fields. */
  const until = (fields) =>
    eventually(
      () => {
        const board = seen();
        for (const [name, value] of Object.entries(fields)) assert.deepEqual(board[name], value);
        return board;
      },
      { intervalMs: 20 },
    );
  return { socket, messages, ended, seen, until };
}

function applyMessage(board, { changes = [], length, ...fields }) {
  const top = (fields.top ?? board.top).slice(0, length);
  for (const row of changes) top[row.rank - 1] = row;
  return { ...board, ...fields, top };
}
