// Other people's pages link to these URLs, so none may go, wherever its source moves.

import assert from "node:assert/strict";
import { test } from "node:test";
import { SOURCES } from "../../../scripts/lib/public-files.js";
import { NAVIGATION, startSite } from "../../support/index.js";

const LANGUAGES = "ar de en es fr he hi id it ja ko nl pl pt ru sv tr uk zh-Hans zh-Hant";
const LOCALES = LANGUAGES.split(" ").map((lang) => `locales/${lang}.json`);
const DECLARATIONS = ["board.d.ts", "client.d.ts", "embed.d.ts"];

/** Paths under /_anteroom/, by their content type. */
const SERVED = {
  "text/javascript": [
    "admin/dashboard.js",
    "admin/preview.js",
    "admin/worker.js",
    "board-page.js",
    "board.js",
    "client.js",
    "embed.js",
    "fallback.js",
    "keepalive.js",
    "notice.js",
    "shop.js",
    "waiting.js",
  ],
  "text/css": ["admin/dashboard.css", "board.css", "embed.css", "waiting.css"],
  "text/html": ["admin/preview.html"],
  "text/plain": [...DECLARATIONS, ...LOCALES, "languages.json"],
};

/** The Rust looks these up by name, and serves them at other URLs. */
const PAGES = ["admin/index.html", "board.html"];

const { anteroom } = await startSite();
const get = (path) => anteroom.request(`/_anteroom/${path}`);

test("the Worker holds exactly the files listed here", () => {
  const listed = [...Object.values(SERVED).flat(), ...PAGES];
  assert.deepEqual(Object.keys(SOURCES).sort(), listed.sort());
});

test("each file is served at its URL, with its type", async () => {
  for (const [type, paths] of Object.entries(SERVED)) {
    for (const path of paths) {
      const { status, headers } = await get(path);
      assert.deepEqual([status, headers["content-type"]], [200, `${type}; charset=utf-8`], path);
    }
  }
});

test("the served type declarations import only each other", async () => {
  for (const path of DECLARATIONS) {
    const { text } = await get(path);
    for (const [, imported] of text.matchAll(/(?:from |import\()"(.+?)"/g)) {
      const declarations = imported.replace(/^\.\/(.+)\.js$/, "$1.d.ts");
      assert.ok(DECLARATIONS.includes(declarations), `${path} imports ${imported}`);
    }
  }
});

test("a first view loads one file, which browsers may keep for good", async () => {
  await anteroom.createEvent("sale", { routes: ["/tickets"], ratePerMinute: 0 });
  const { text } = await anteroom.request("/tickets", { headers: NAVIGATION });
  const withScripts = text.replaceAll(/<noscript.*?<\/noscript>/gs, "");
  const [script, ...others] = withScripts.match(/(?<=(?:src|href)="\/_anteroom\/)[^"]+/g);
  assert.deepEqual(others, []);

  const cachingOf = async (path) => (await get(path)).headers["cache-control"];
  assert.equal(await cachingOf(script), "public, max-age=31536000");
  // This is what a page of another build asks for during a deploy.
  assert.equal(await cachingOf("waiting.js?v=other"), "public, max-age=300");
  assert.equal(await cachingOf("waiting.js"), "public, max-age=300");
});
