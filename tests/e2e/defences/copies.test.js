// With no setting, a session that is copied to other networks dies, and one that roams does not.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertFromOrigin, sleep, startSite } from "../../support/index.js";

const { anteroom } = await startSite();

const from = (network) => ({ "CF-Connecting-IP": `198.51.${network}.1` });

async function admitted(event) {
  await anteroom.createEvent(event, { routes: [`/${event}/*`], maxActive: 1 });
  const visitor = anteroom.visitor(event);
  while ((await visitor.navigate(`/${event}/a`, from(0))).status !== 200) await sleep(200);
  return visitor;
}

const copyOf = ({ event, jar }) => anteroom.visitor(event, { jar: jar.cloneSync() });

async function forAMinute(pauseMs, step) {
  for (const end = Date.now() + 60_000; Date.now() < end; await sleep(pauseMs)) await step();
}

/** `load` loads a page as the copy in a network does. */
async function assertOneIsLeft(event, networks, load) {
  const browse = () => Promise.all(Array.from({ length: networks }, (_, index) => load(index)));
  await forAMinute(3000, browse);
  const left = (await browse()).filter(({ status }) => status === 200).length;
  assert.ok(left <= 1, `${left} are left`);
  assert.equal((await anteroom.stats(event)).forks, 1);
}

describe("by default", { concurrency: true }, () => {
  test("of copies in 200 networks, at most one is left after a minute, and the figures show it", async () => {
    const first = await admitted("jars");
    const copies = Array.from({ length: 200 }, () => copyOf(first));
    await assertOneIsLeft("jars", 200, (it) => copies[it].navigate("/jars/a", from(it)));
  });

  test("so it is for scripts that keep sending the cookies that they were given", async () => {
    const first = await admitted("replay");
    await assertOneIsLeft("replay", 20, (it) =>
      copyOf(first).request("/replay/a", { headers: from(it) }),
    );
  });

  test("and for those that send the token in a header", async () => {
    const { jar, url } = await admitted("header");
    const { value } = jar.getCookiesSync(url).find(({ key }) => key === "anteroom_token_header");
    await assertOneIsLeft("header", 20, (it) =>
      anteroom.request("/header/a", { headers: { ...from(it), "Anteroom-Token": value } }),
    );
  });

  test("and for those that have only the ticket", async () => {
    const { jar, url } = await admitted("ticket");
    const ticket = jar.getCookiesSync(url).find(({ key }) => key === "anteroom_ticket_ticket");
    const copies = Array.from({ length: 20 }, () => anteroom.visitor("ticket"));
    for (const copy of copies) copy.jar.setCookieSync(ticket.cookieString() + "; Path=/", url);
    await assertOneIsLeft("ticket", 20, (it) => copies[it].navigate("/ticket/a", from(it)));
  });

  test("a phone that keeps changing network, and loses replies, never notices", async () => {
    const phone = await admitted("phone");
    let step = 0;
    await forAMinute(1000, async () => {
      const sender = step++ % 16 > 11 ? copyOf(phone) : phone;
      const loads = [0, 0, 1].map((it) => sender.navigate("/phone/a", from((step + it) % 5)));
      for (const page of await Promise.all(loads)) assertFromOrigin(page);
    });
    assert.equal((await anteroom.stats("phone")).forks, 0);
  });
});
