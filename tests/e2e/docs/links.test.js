// Every link in the docs leads somewhere, in a clone and in the package, and so does every mention of a page in the source.

import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../../../scripts/lib/project.js";
import { run } from "../../support/programs/programs.js";

const read = (file) => readFileSync(join(ROOT, file), "utf8");

const filesIn = (folder, kinds) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => kinds.test(name))
    .map((name) => join(folder, name));

const PAGES = ["README.md", "CHANGELOG.md", ...filesIn("docs", /\.md$/)];

const proseOf = (page) => read(page).replaceAll(/^ *```.*?^ *```/gms, "");

/** The anchors that GitHub gives a page's headings. A repeated heading gets a number. */
function anchorsOf(page) {
  const anchors = new Set();
  for (const [, heading] of proseOf(page).matchAll(/^#+ (.+)/gm)) {
    const name = heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, "")
      .replaceAll(" ", "-");
    let anchor = name;
    for (let repeat = 1; anchors.has(anchor); repeat++) anchor = `${name}-${repeat}`;
    anchors.add(anchor);
  }
  return anchors;
}

/** A page's relative links and images, each with the file that it leads to. */
function linksOf(page) {
  return [...proseOf(page).matchAll(/(?:\]\(|<img src=")([^)"\s]+)/g)]
    .map(([, target]) => target)
    .filter((target) => !target.includes("://"))
    .map((target) => {
      const [path, anchor] = target.split("#");
      return { page, target, file: path ? join(dirname(page), path) : page, anchor };
    });
}

test("every relative link leads to a file, and to a heading in it", () => {
  const links = PAGES.flatMap(linksOf);
  assert.ok(links.length > 100, `only ${links.length} links were found`);
  const broken = links.filter(
    ({ file, anchor }) => !existsSync(join(ROOT, file)) || (anchor && !anchorsOf(file).has(anchor)),
  );
  assert.deepEqual(broken, []);
});

test("the package has every page, and whatever its pages link to", async () => {
  // An older npm may build the package all the same, and what that prints must stay out of the JSON.
  const flags = ["--dry-run", "--json", "--ignore-scripts", "--foreground-scripts=false"];
  const packed = await run(["npm", "pack", ...flags]);
  const files = JSON.parse(packed)[0].files.map(({ path }) => path);
  const isPacked = (path) => files.some((file) => `${file}/`.startsWith(join(path, "/")));
  assert.deepEqual(
    PAGES.filter((page) => !isPacked(page)),
    [],
  );
  const links = files.filter((file) => file.endsWith(".md")).flatMap(linksOf);
  assert.deepEqual(
    links.filter(({ file }) => !isPacked(file)),
    [],
  );

  // What has been installed or built in an example stays out.
  const examples = files.filter((file) => file.startsWith("examples/"));
  assert.deepEqual(
    examples.filter((file) => /\/(node_modules|vendor|build|\.[^/]+)\//.test(file)),
    [],
  );
});

test("the README links to every page", () => {
  const listed = ["README.md", ...linksOf("README.md").map(({ file }) => file)];
  const unlisted = PAGES.filter((page) => !listed.includes(page));
  assert.deepEqual(unlisted, []);
});

test("every page that the source names exists", () => {
  const folders = ["cli", "examples", "public", "scripts", "src"];
  const sources = folders.flatMap((folder) => filesIn(folder, /\.(js|ts|rs|sh|yaml)$/));
  const missing = [...sources, "Makefile", "wrangler.toml"].flatMap((source) =>
    (read(source).match(/(?<![\w/])docs\/[\w/.-]+\w/g) ?? [])
      .filter((file) => !existsSync(join(ROOT, file)))
      .map((file) => `${source}: ${file}`),
  );
  assert.deepEqual(missing, []);
});
