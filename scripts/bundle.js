// Makes build/index.js from the compiled Wasm and the files of public/.

import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { ROOT } from "./lib/project.js";
import { PUBLIC, SOURCES } from "./lib/public-files.js";

/**
 * Returns the text that the Worker holds for a file: bundled if it is a script or a stylesheet.
 * @param {string} source A path under public/.
 */
function textOf(source) {
  if (!/\.(js|css)$/.test(source)) return readFileSync(join(PUBLIC, source), "utf8");
  const { outputFiles } = buildSync({
    absWorkingDir: PUBLIC,
    entryPoints: [source],
    bundle: true,
    minify: true,
    format: "esm",
    charset: "utf8",
    write: false,
  });
  return outputFiles[0].text;
}

const files = Object.entries(SOURCES).map(([name, source]) => [name, textOf(source)]);

buildSync({
  absWorkingDir: ROOT,
  entryPoints: ["src/platform/entry.js"],
  outfile: "build/index.js",
  bundle: true,
  format: "esm",
  alias: { "#wasm": "./build/wasm/index.js" },
  external: ["cloudflare:*", "*.wasm"],
  define: { PUBLIC_FILES: JSON.stringify(Object.fromEntries(files)) },
});
copyFileSync(join(ROOT, "build/wasm/index_bg.wasm"), join(ROOT, "build/index_bg.wasm"));
