// A dead or slow origin costs nobody a place or a session.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { assertFromOrigin, assertProblem, eventually } from "../../support/index.js";
import { GUARDED, startSale } from "../../support/sale.js";

test("the queue moves while the origin is dead, and shoppers carry on when it is back", async (t) => {
  const { origin, shopper, ...sale } = await startSale(t);
  await origin.stop();

  assertProblem(await shopper.request(GUARDED), 502, "origin_unreachable");
  await sale.assertQueueIntact();

  await once(origin.server.listen(new URL(origin.url).port, "127.0.0.1"), "listening");
  assertFromOrigin(await shopper.navigate(GUARDED));
});

test("an origin that drops a request is a 502, and the session goes on", async (t) => {
  const { origin, shopper } = await startSale(t);
  origin.on("/tickets/buy", (request) => request.socket.destroy());

  const response = await shopper.request("/tickets/buy", { method: "POST", body: "seat=1" });
  assertProblem(response, 502, "origin_unreachable");
  assert.equal(origin.seen("/tickets/buy").length, 1);
  assertFromOrigin(await shopper.navigate(GUARDED));
});

test("requests that the origin sits on hold up nobody else, and are answered in the end", async (t) => {
  const { origin, shopper, ...sale } = await startSale(t);
  const held = [];
  origin.on("/tickets/slow", (_, response) => held.push(response));
  const slow = Array.from({ length: 50 }, () => shopper.request("/tickets/slow"));
  await eventually(() => held.length === slow.length);

  assertFromOrigin(await shopper.navigate(GUARDED));
  await sale.assertQueueIntact();

  for (const response of held) response.end("at last");
  for (const { text } of await Promise.all(slow)) assert.equal(text, "at last");
});
