// A page with a mistake fails the test of the guides, which names the line.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { follow } from "./reader.js";

const block = (info, ...lines) => ["```" + info, ...lines, "```\n"].join("\n");
const settings = (json) => block("json add=events/summer.json", JSON.stringify(json));

const MISTAKES_IN_GUIDES = {
  "a wrong flag": [
    block("sh", "npx anteroom stats", "npx anteroom pause summer --poool"),
    /page\.md:3: .*unknown option '--poool'/s,
  ],
  "a misspelt setting": [settings({ ratePerMinuet: 60 }), /page\.md:1: .*schema.*ratePerMinuet/],
  "settings that only the Worker refuses": [
    settings({ opensAt: "2030-03-02T10:00:00Z", closesAt: "2030-03-01T10:00:00Z" }),
    /page\.md:1: .*closesAt/s,
  ],
  "a refused curl, even where the shell hides its status": [
    block("sh", 'export EVENTS=$(curl "$ANTEROOM_URL/_anteroom/v1/admin/events")'),
    /page\.md:2: .*answered with 401/s,
  ],
  "an option that Wrangler lacks": [
    block("sh", "npx wrangler secret list --env production", "npx wrangler secret list --envy x"),
    /page\.md:3: Wrangler has no option --envy/,
  ],
  "a command that Wrangler lacks": [
    block("sh", "npx wrangler secret lisst"),
    /page\.md:2: Wrangler has no command secret lisst/,
  ],
  "a misspelt key in wrangler.toml": [
    block("toml add=wrangler.toml", "workers_devv = true"),
    /page\.md:1: Wrangler warns/,
  ],
};

/** These need no project. */
const MISTAKES_ANYWHERE = {
  "a stale excerpt": [
    block("js from=cli/init.js", "export function init(folder) {", "  makeCoffee();"),
    /page\.md:1: cli\/init\.js does not go on with: makeCoffee/,
  ],
  "an unknown info string": [`Text\n\n${block("bash", "true")}`, /page\.md:3: unknown .*"bash"/],
  "JSON that nothing validates": [block("json", "{}"), /page\.md:1: a json block needs/],
  "JavaScript that does not parse": [block("js", "const = 1;"), /page\.md:1: Unexpected token/],
  "a failure before the one that is meant": [
    block("sh status=1", "false", "false"),
    /page\.md:2: it ended with 1, not 0/,
  ],
  "a success where a failure is meant": [
    block("sh status=1", "true"),
    /page\.md:2: it ended with 0, not 1/,
  ],
  "a package that the checkout cannot supply": [
    block("sh", "npm install anteroom-0.0.1.tgz"),
    /page\.md:2: npm can install only/,
  ],
};

for (const [mistakes, isTutorial] of [
  [MISTAKES_IN_GUIDES, false],
  [MISTAKES_ANYWHERE, true],
]) {
  for (const [mistake, [page, message]] of Object.entries(mistakes)) {
    test(`a page fails at ${mistake}`, (t) =>
      assert.rejects(follow(t, "page.md", page, { isTutorial }), message));
  }
}

test("the folder, variables and functions go on from one block to the next", (t) => {
  const page = [
    block("sh", "mkdir inner && cd inner", "WORD='two", "lines'", 'say() { echo "$WORD"; }'),
    block("text file=said.txt", "two", "lines"),
    block("sh", "say | \\", "  cmp - ../inner/said.txt"),
  ];
  return follow(t, "page.md", page.join("\n"), { isTutorial: true });
});

test("neither curl, Node nor the Worker reaches another host", async (t) => {
  // Only Linux has this address without setting it up.
  const server = createServer((_, response) => response.end()).listen(0, "127.0.0.2");
  if (!(await once(server, "listening").catch(() => false))) return t.skip();
  t.after(() => server.close());
  const url = `http://127.0.0.2:${server.address().port}`;
  const run = (command) => follow(t, "page.md", block("sh", command), { isTutorial: true });
  await assert.rejects(run(`curl ${url}`), /curl may call only the local Worker/);
  await assert.rejects(run(`node -e 'fetch("${url}")'`), /may not connect to 127\.0\.0\.2/);

  const worker = block(
    "js file=worker.js",
    'import { createWorker } from "anteroom/worker";',
    'export * from "anteroom/worker";',
    `export default createWorker({ forward: () => fetch("${url}") });`,
  );
  const page =
    worker + block("sh", "npx anteroom dev --origin http://127.0.0.1:3000", "curl $ANTEROOM_URL");
  await assert.rejects(follow(t, "page.md", page), /curl was answered with 500/);
});
