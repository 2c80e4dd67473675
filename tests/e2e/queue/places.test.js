// Joining and waiting: who gets which place, and what keeps it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { API, STILL, assertProblem, startSite } from "../../support/index.js";

const { anteroom } = await startSite();

test("600 concurrent joins get places 1 to 600", async () => {
  await anteroom.createEvent("rush", STILL);
  const standings = await Promise.all(
    Array.from({ length: 600 }, () => anteroom.visitor("rush").join()),
  );

  assert.deepEqual(
    standings.map(({ position }) => position).sort((a, b) => a - b),
    Array.from({ length: 600 }, (_, index) => index + 1),
  );
  assert.equal((await anteroom.stats("rush")).joined, 600);
});

test("a standing says where the visitor is and when to ask again", async () => {
  await anteroom.createEvent("shape", { ...STILL, message: "Doors at nine" });
  const [, second] = await anteroom.queue("shape", 2);
  const standing = await second.poll();

  assert.partialDeepStrictEqual(standing, {
    status: "QUEUED",
    position: 2,
    etaMs: null,
    paused: false,
    message: "Doors at nine",
  });
  assert.ok(Number.isSafeInteger(standing.revision));
  assert.ok(Math.abs(Date.parse(standing.serverTime) - Date.now()) < 60_000);
});

test("a reload, five tabs and a reopened browser all hold one place", async () => {
  await anteroom.createEvent("tabs", { ...STILL, routes: ["/tabs/*"] });
  const first = anteroom.visitor("tabs");
  await first.navigate("/tabs/a");
  await first.navigate("/tabs/a");

  const tabs = Array.from({ length: 5 }, () => anteroom.visitor("tabs", { jar: first.jar }));
  await Promise.all(tabs.map((tab) => tab.navigate("/tabs/b")));

  // Closing a browser forgets the cookies that have no expiry.
  const reopened = anteroom.visitor("tabs");
  for (const cookie of await first.jar.getCookies(`${anteroom.url}/tabs/a`)) {
    if (cookie.isPersistent()) await reopened.jar.setCookie(cookie, anteroom.url);
  }
  await reopened.navigate("/tabs/a");

  assert.equal((await reopened.join()).position, 1);
  assert.equal((await anteroom.stats("tabs")).joined, 1);
});

test("a visitor whose cookies are blocked queues, enters and leaves by headers", async () => {
  await anteroom.createEvent("framed", { ratePerMinute: 0 });
  const visitor = anteroom.visitor("framed", { jar: null });
  await visitor.join();
  await visitor.join();
  await anteroom.admit("framed", { count: 1 });
  await visitor.untilAdmitted();
  await visitor.leave();

  assert.partialDeepStrictEqual(await anteroom.stats("framed"), { joined: 1, released: 1 });
});

test("a ticket in the header wins over one in a cookie", async () => {
  await anteroom.createEvent("both", STILL);
  const [first, second] = await anteroom.queue("both", 2);
  const headers = { "Anteroom-Ticket": second.ticket };

  assert.equal((await first.request(`${API}/events/both/status`, { headers })).json.position, 2);
});

test("a missing, altered or foreign ticket is refused, and joins at the back", async () => {
  await anteroom.createEvent("ours", STILL);
  await anteroom.createEvent("theirs", STILL);
  const [{ ticket }] = await anteroom.queue("ours", 1);
  const [foreigner] = await anteroom.queue("theirs", 1);
  const middle = ticket.length >> 1;
  const altered =
    ticket.slice(0, middle) + (ticket[middle] === "A" ? "B" : "A") + ticket.slice(middle + 1);

  let last = 1;
  for (const bad of [undefined, "nonsense", altered, ticket.slice(0, -4), foreigner.ticket]) {
    const visitor = Object.assign(anteroom.visitor("ours", { jar: null }), { ticket: bad });
    assertProblem(await visitor.call("GET", "status"), 401);
    assert.equal((await visitor.join()).position, ++last);
  }
});

test("an unknown event is a 404, and asking does not create it", async () => {
  assertProblem(await anteroom.visitor("nowhere").call("POST", "join"), 404);
  assertProblem(await anteroom.request(`${API}/events/nowhere`), 404);
  assertProblem(await anteroom.admin("GET", "/events/nowhere"), 404);
});
