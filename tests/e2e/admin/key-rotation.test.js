// The three steps of a key rotation cost nobody a place or a session.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createLocalJWKSet, decodeJwt, jwtVerify } from "jose";
import { newSigningKey } from "../../../scripts/lib/secrets.js";
import { API, assertFromOrigin, assertProblem } from "../../support/index.js";
import { EVENT, GUARDED, assertInLine, startSale } from "../../support/sale.js";

test("a rotation keeps every place and session, and ends what the old key signed", async (t) => {
  const { anteroom, shopper, waiters, ...sale } = await startSale(t);
  const [oldKey] = JSON.parse(anteroom.env.SIGNING_KEYS).keys;
  const newKey = newSigningKey();
  const { sid } = decodeJwt(shopper.token);
  const old = { "Anteroom-Token": shopper.token, "Anteroom-Ticket": waiters[0].ticket };
  const browseAsBefore = () => anteroom.request(GUARDED, { headers: old });
  const pollAsBefore = () => anteroom.request(`${API}/events/${EVENT}/status`, { headers: old });

  /** Deploys `keys`, and claims that all are published, the first signs, and nobody lost out. */
  async function deploy(...keys) {
    await anteroom.restart({ SIGNING_KEYS: JSON.stringify({ keys }) });
    const jwks = (await anteroom.request(`${API}/jwks.json`)).json;
    const ids = (list) => new Set(list.map(({ kid }) => kid));
    assert.deepEqual(ids(jwks.keys), ids(keys));

    assertFromOrigin(await shopper.navigate(GUARDED));
    const renewed = await jwtVerify((await shopper.renew()).token, createLocalJWKSet(jwks));
    assert.equal(renewed.protectedHeader.kid, keys[0].kid);
    assert.equal(renewed.payload.sid, sid);
    await assertInLine(waiters);
  }

  await deploy(oldKey, newKey);
  assert.equal((await pollAsBefore()).json.ticket, undefined);

  await deploy(newKey, oldKey);
  assertFromOrigin(await browseAsBefore());
  const { ticket, position } = (await pollAsBefore()).json;
  assert.ok(ticket && ticket !== old["Anteroom-Ticket"], "the ticket is reissued");
  assert.equal(position, 1);

  await deploy(newKey);
  assertProblem(await browseAsBefore(), 429);
  assertProblem(await pollAsBefore(), 401, "invalid_ticket");
  await sale.assertQueueIntact();
});
