// Makes build/index.js from the compiled Wasm and the files of public/.

import { copyFileSync, globSync, readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { buildSync } from "esbuild";
import { ROOT } from "./lib/project.js";

const PUBLIC = join(ROOT, "public");

/** Each file that a page loads is a request to the Worker, so modules are served only in these. */
const BUNDLED = [
  "{client,waiting,embed,board,board-page}.js",
  "admin/{dashboard,preview}.js",
  "**/*.css",
];
const COPIED = ["**/*.{html,json,d.ts}"];

/** The text of every file that the Worker serves or renders, by its path. */
function publicFiles() {
  const { outputFiles } = buildSync({
    absWorkingDir: PUBLIC,
    entryPoints: globSync(BUNDLED, { cwd: PUBLIC }),
    outbase: ".",
    outdir: ".",
    bundle: true,
    minify: true,
    format: "esm",
    charset: "utf8",
    write: false,
  });
  const files = [
    ...outputFiles.map(({ path, text }) => [relative(PUBLIC, path), text]),
    ...globSync(COPIED, { cwd: PUBLIC }).map((path) => [
      path,
      readFileSync(join(PUBLIC, path), "utf8"),
    ]),
  ];
  return Object.fromEntries(files.map(([path, text]) => [path.replaceAll(sep, "/"), text]));
}

buildSync({
  absWorkingDir: ROOT,
  entryPoints: ["src/platform/entry.js"],
  outfile: "build/index.js",
  bundle: true,
  format: "esm",
  alias: { "#wasm": "./build/wasm/index.js" },
  external: ["cloudflare:*", "*.wasm"],
  define: { PUBLIC_FILES: JSON.stringify(publicFiles()) },
});
copyFileSync(join(ROOT, "build/wasm/index_bg.wasm"), join(ROOT, "build/index_bg.wasm"));
