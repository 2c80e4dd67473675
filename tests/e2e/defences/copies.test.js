// The defence against copied sessions lets an honest browser be. It takes most of a minute to shut
// copies out, which `tests/edge/defences` shows on a virtual clock.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertFromOrigin, eventually, startSite } from "../../support/index.js";

const { anteroom } = await startSite();

const from = (network) => ({ "CF-Connecting-IP": `198.51.${network}.1` });

for (const [event, oneBrowser] of Object.entries({ roaming: false, single: true })) {
  test(`with oneBrowser ${oneBrowser}, a phone that keeps changing network stays in`, async () => {
    await anteroom.createEvent(event, { routes: [`/${event}/*`], maxActive: 1, oneBrowser });
    const phone = anteroom.visitor(event);
    const load = (network) => phone.navigate(`/${event}/a`, from(network));
    await eventually(async () => assertFromOrigin(await load(0)));

    for (let step = 1; step <= 5; step++) {
      for (const page of await Promise.all([step, step, step + 1].map(load)))
        assertFromOrigin(page);
    }
    assert.equal((await anteroom.stats(event)).forks, 0);
  });
}
