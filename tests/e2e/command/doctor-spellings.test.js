// `doctor` tries a guarded page's other spellings.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertEnds, runCommand } from "../../support/programs/command.js";
import { startProxy } from "./proxy.js";
import { TICKETS, pageWith, startShop } from "./shop.js";

/** Runs doctor on a shop that `prepare` has changed. `routed` picks the URLs that the Worker's route covers. */
async function examine(t, prepare, { settings, routed = /^/ } = {}) {
  const shop = await startShop(t);
  const { anteroom, origin } = shop;
  await anteroom.createEvent("sale", { routes: ["/tickets"], ...settings });
  shop.serve("/tickets");
  await prepare(shop);
  const target = (url) => (routed.test(url) ? anteroom.url : origin.url);
  const ANTEROOM_URL = await startProxy(t, anteroom, { target });
  shop.trusted.push(ANTEROOM_URL);
  const ended = await runCommand(anteroom, ["doctor", "sale"], { env: { ANTEROOM_URL } });
  assert.equal((await anteroom.stats("sale")).joined, 0);
  const posted = origin.requests.filter(
    ({ method, url }) => method !== "GET" && /tickets/i.test(url),
  );
  assert.deepEqual(posted, []);
  return ended;
}

const answersAll = (content) => (shop) => {
  shop.otherwise = (request, response) => response.end(pageWith(content(request)));
};

/** What the shop does, and the spellings that doctor must name. */
const HOLES = {
  "translates the page": [({ serve }) => serve("/de/tickets", "Plätze wählen"), "/de/tickets"],
  "ignores what follows a path": [
    answersAll(({ url }) => (url.startsWith("/tickets/") ? TICKETS : "Nothing is here")),
    "/tickets/anteroom-doctor, /tickets/anteroom-doctor.css",
  ],
  "ignores a suffix": [({ serve }) => serve("/tickets.css"), "/tickets.css"],
  "redirects to add a slash, and has a language's prefix": [
    ({ serve }) => {
      serve("/tickets", (response) => response.writeHead(308, { Location: "/tickets/" }).end());
      serve("/en/tickets/");
    },
    "/en/tickets/",
  ],
  "has a prefix that only an atPeak event covers": [
    ({ anteroom, serve }) => {
      serve("/en/tickets");
      return anteroom.createEvent("site", { routes: ["/*"], priority: -1, queueing: "atPeak" });
    },
    "/en/tickets",
  ],
};

const SOUND = {
  "has one page for every path": answersAll(() => TICKETS),
  "answers a missing page with a 200": answersAll(() => "Nothing is here"),
  "repeats the path that it was asked for": (shop) => {
    shop.serve("/tickets", "/tickets");
    answersAll(({ url }) => url)(shop);
  },
  "has a stylesheet of that name": ({ serve }) =>
    serve("/tickets.css", (response) =>
      response.setHeader("Content-Type", "text/css").end(TICKETS),
    ),
  "has another page below it": ({ serve }) => serve("/tickets/anteroom-doctor", "No such order"),
  "has a sale of its own for a language": ({ anteroom, serve }) => {
    serve("/de/tickets");
    return anteroom.createEvent("berlin", { routes: ["/de/*"] });
  },
};

const NARROW = /^\/(tickets|_anteroom\/)/;

describe("doctor", { concurrency: 3 }, () => {
  for (const [habit, [prepare, paths]] of Object.entries(HOLES)) {
    test(`finds the way round the queue in a shop that ${habit}`, async (t) => {
      const ended = await examine(t, prepare);
      assertEnds(ended, 1, /1 check failed/);
      assert.ok(
        ended.output.includes(`also serves this page at ${paths}, with no queue`),
        ended.output,
      );
    });
  }

  for (const [habit, prepare] of Object.entries(SOUND)) {
    test(`passes a shop that ${habit}`, async (t) => {
      assertEnds(await examine(t, prepare), 0, /^ok +Aliases/m);
    });
  }

  test("passes once the routes cover the prefix, as it advises", async (t) => {
    const settings = { routes: ["/tickets", "/*/tickets/*"] };
    assertEnds(await examine(t, ({ serve }) => serve("/de/tickets"), { settings }), 0);
  });

  test("fails a narrow route of the Worker's if a spelling that it misses is served", async (t) => {
    const ended = await examine(t, ({ serve }) => serve("/%74ickets"), { routed: NARROW });
    assertEnds(ended, 1, /^FAIL {2}Spellings, .*: \/%74ickets can be had without the gate/m);
  });

  test("only warns of that route if the shop has no such pages", async (t) => {
    const ended = await examine(t, () => {}, { routed: NARROW });
    assertEnds(ended, 0, /^warn {2}Spellings, .*\/TICKETS, .*\/index\.php\/tickets went round/m);
  });

  test("says so if the shop refuses its token, and leaves it no page to compare", async (t) => {
    const refusing = ({ serve }) => serve("/tickets", (response) => response.writeHead(401).end());
    assertEnds(await examine(t, refusing), 0, /^skip {2}Aliases, .*only a 401/m);
  });
});
