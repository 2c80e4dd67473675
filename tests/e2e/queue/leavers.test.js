// Clients that never come back do not keep the door idle.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  API,
  NAVIGATION,
  STILL,
  assertFromOrigin,
  assertWaitingPage,
} from "../../support/index.js";
import { startSite } from "../../support/index.js";

const { anteroom } = await startSite();

async function inBatches(count, each) {
  for (let done = 0; done < count; done += 100)
    await Promise.all(Array.from({ length: 100 }, each));
}

test("page loads that keep no cookies take no place while a slot is free", async () => {
  await anteroom.createEvent("crawled", { ratePerMinute: 10, routes: ["/crawled/*"] });
  await inBatches(2000, () => anteroom.request("/crawled/a", { headers: NAVIGATION }));
  await anteroom.visitor("crawled", { jar: null }).navigate("/crawled/a");

  const response = await anteroom.visitor("crawled").navigate("/crawled/a");
  assertFromOrigin(response);
  assert.equal(response.redirects.length, 2);
  assert.partialDeepStrictEqual(await anteroom.stats("crawled"), { joined: 1, admitted: 1 });
});

describe("a visitor on their way to a free slot", () => {
  /** Makes the first request of a navigation, and returns where it leads. */
  async function setOff(event, settings) {
    await anteroom.createEvent(event, { ratePerMinute: 60, routes: [`/${event}/*`], ...settings });
    const visitor = anteroom.visitor(event);
    const { headers } = await visitor.request(`/${event}/a`, { headers: NAVIGATION });
    assert.ok(headers.location.startsWith(`${API}/events/${event}/enter?`));
    return { visitor, enter: headers.location };
  }

  test("waits in line if it has gone meanwhile", async () => {
    const { visitor, enter } = await setOff("gone");
    await anteroom.patch("gone", STILL);
    const response = await visitor.navigate(enter);
    assertWaitingPage(response);
    assert.equal(response.path, "/gone/a");
    assert.equal((await anteroom.stats("gone")).joined, 1);
  });

  test("takes one place, even if the redirect is followed twice", async () => {
    const { visitor, enter } = await setOff("twice");
    assertFromOrigin(await visitor.navigate(enter));
    assertFromOrigin(await visitor.navigate(enter));
    assert.partialDeepStrictEqual(await anteroom.stats("twice"), { joined: 1, admitted: 1 });
  });

  test("is told why if the Room refuses them, and is not sent round again", async () => {
    const { visitor, enter } = await setOff("limited", { joinsPerMinutePerIp: 1 });
    const address = { "CF-Connecting-IP": "192.0.2.1" };
    await anteroom.visitor("limited").join(undefined, address);
    const response = await visitor.navigate(enter, address);
    assert.deepEqual([response.path, response.redirects.length], ["/limited/a", 1]);
    assert.match(response.text, /data-reason="too_many_joins"/);
  });
});
