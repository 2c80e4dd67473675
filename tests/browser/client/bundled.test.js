// Where the package's browser modules look for Anteroom, once a bundler has moved them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { buildSync } from "esbuild";
import { ROOT } from "../../../scripts/lib/project.js";
import { createBoard } from "../../support/index.js";
import { EVENT, named, openTab, startSale, untilState } from "../sale.js";
import { servePage } from "../shop.js";

const APP = `
import { AnteroomClient } from "anteroom/client";
import { followBoard } from "anteroom/board";
import "anteroom/embed";
followBoard({ board: "league", onBoard: ({ top }) => (window.leader = top[0].score) });
new AnteroomClient({ event: "other" }).join().then(({ status }) => (window.joined = status));
`;

const urlIs = (url) => ({ format: "esm", define: { "import.meta.url": JSON.stringify(url) } });

/** What each way of bundling makes of `import.meta.url`. */
const BUNDLES = {
  "a file's URL, as from Turbopack": urlIs(
    "file:///ROOT/node_modules/anteroom/build/browser/client.js",
  ),
  "a path on the machine that built it, as from webpack": urlIs(
    "file:///home/ci/_anteroom/client.js",
  ),
  "missing, as in a classic script": { format: "iife" },
  "on a CDN's host": { format: "esm" },
};

for (const [url, options] of Object.entries(BUNDLES)) {
  test(`the modules call the page's origin when their own URL is ${url}`, async (t) => {
    const sale = await startSale(t);
    await sale.anteroom.createEvent("other", { ratePerMinute: 0 });
    await (await createBoard(sale.anteroom, "league")).write({ member: "ann", set: 7 });
    const stdin = { contents: APP, resolveDir: ROOT };
    const [{ text }] = buildSync({
      stdin,
      bundle: true,
      write: false,
      logLevel: "error",
      ...options,
    }).outputFiles;
    const headers = { "Content-Type": "text/javascript", "Access-Control-Allow-Origin": "*" };
    sale.origin.on("/app.js", (_, response) => response.writeHead(200, headers).end(text));
    servePage(
      sale.origin,
      "/tour",
      `<script type="module" src="${named(sale.origin, "cdn.test")}/app.js"></script>
      <anteroom-queue event="${EVENT}"></anteroom-queue>`,
    );

    const page = await openTab(await sale.newProfile(), "/tour");
    await untilState(page, "queued");
    await page.waitForFunction(() => window.joined === "QUEUED" && window.leader === 7);
    assert.deepEqual(
      sale.origin.requests.filter(({ url }) => url.startsWith("/_anteroom/")),
      [],
    );
  });
}

test("a server that renders the page can make a client", async () => {
  const { AnteroomClient } = await import("anteroom/client");
  assert.ok(new AnteroomClient({ event: EVENT }) instanceof AnteroomClient);
});
