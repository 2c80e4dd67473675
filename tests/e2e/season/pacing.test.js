// The origin is measured, and the rate follows its health. `make bench ONLY=pacing` overloads one.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { eventually, startSite } from "../../support/index.js";
import { startNotifying } from "../../support/shop/notifying.js";

const { anteroom, origin } = await startSite();

const RATE = 6000;

/** Six visitors browse until the test ends, and the origin answers as `shop.answer` does. */
async function startShop(t, settings) {
  const sale = await startNotifying(t, anteroom, { ratePerMinute: RATE, ...settings });
  const path = `/${sale.event}`;
  await sale.patch({ routes: [`${path}/*`] });
  const visitors = await Promise.all(
    Array.from({ length: 6 }, () => anteroom.visitor(sale.event).enter()),
  );
  const shop = { ...sale, answer: (response) => response.end() };
  origin.on(path, (_, response) => shop.answer(response));

  const browse = () => visitors.forEach((it) => it.request(path).catch(() => {}));
  const timer = setInterval(browse, 500);
  t.after(() => clearInterval(timer));
  return shop;
}

const rateOf = async ({ event }) => (await anteroom.stats(event)).effectiveRatePerMinute;
const untilHalved = (shop) =>
  eventually(async () => (await rateOf(shop)) <= RATE / 2, { timeoutMs: 30_000 });

async function metric({ event }, name, labels = "") {
  const { text } = await anteroom.admin("GET", `/metrics?event=${event}`);
  return Number(
    text.match(new RegExp(`^anteroom_${name}\\{event="${event}"${labels}\\} (.+)`, "m"))[1],
  );
}

describe("pacing", { concurrency: true }, () => {
  test("an origin that hangs, or drops its connections, has the rate cut", async (t) => {
    const troubles = [() => {}, (response) => response.destroy()];
    const suffer = async (answer) =>
      untilHalved(Object.assign(await startShop(t, { pacing: { slowMs: 500 } }), { answer }));
    await Promise.all(troubles.map(suffer));
  });

  test("one client with many failing visits to a quiet site changes nothing", async () => {
    await anteroom.createEvent("quiet", { routes: ["/quiet/*"], queueing: "atPeak", pacing: {} });
    origin.on("/quiet/broken", (_, response) => response.writeHead(500).end());
    for (let visit = 0; visit < 10; visit++) {
      const [visitor, address] = [anteroom.visitor("quiet"), { "CF-Connecting-IP": "192.0.2.1" }];
      for (const path of ["/quiet/", "/quiet/broken"]) await visitor.navigate(path, address);
    }
    const site = { event: "quiet" };
    await eventually(
      async () => (await metric(site, "origin_responses_total", ',class="5xx"')) === 10,
    );
    assert.equal(await rateOf(site), RATE);
  });
});
