// A shop's webhook receiver on loopback, which checks every request with a stock library.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { eventually } from "../eventually.js";

/** A send that a crash has cut short is made again only after 22 seconds. */
const PATIENCE_MS = 45_000;

/** Ways to answer, for `receiver.answer`. */
export const accept = (response) => response.writeHead(204).end();
export const refuse = (status, headers) => (response) => response.writeHead(status, headers).end();
export const hang = () => {};

export const newWebhookSecret = () => `whsec_${randomBytes(32).toString("base64")}`;

/** It stops with the test `t`, which fails if any request was badly signed. */
export async function startReceiver(t) {
  const secret = newWebhookSecret();
  const unverified = [];
  const server = createServer(async (request, response) => {
    const { url: path, headers } = request;
    const body = await text(request).catch(() => null);
    if (body === null) return;
    try {
      const message = new Webhook(receiver.secret).verify(body, headers);
      receiver.messages.push({ ...message, id: headers["webhook-id"], path, at: Date.now() });
    } catch (error) {
      unverified.push(error.message);
    }
    receiver.answer(response);
  });
  server.keepAliveTimeout = 60_000;
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    server.close().closeAllConnections();
    assert.deepEqual(unverified, []);
  });

  const receiver = {
    /** The event's `webhook` setting. */
    webhook: { url: `http://127.0.0.1:${server.address().port}/hook`, secret },
    /** The one secret with which it verifies. */
    secret,
    answer: accept,
    /** Every attempt so far, as `{type, timestamp, data, id, path, at}`. */
    messages: [],
    types: () => receiver.messages.map(({ type }) => type),
    of: (type) => receiver.messages.filter((message) => message.type === type),
    /** Waits for the `nth` attempt of a type. */
    until: (type, nth = 1) =>
      eventually(() => receiver.of(type)[nth - 1] ?? false, { timeoutMs: PATIENCE_MS }),
  };
  return receiver;
}
