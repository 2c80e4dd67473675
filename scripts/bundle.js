// Makes build/index.js, and the package's browser modules, from the compiled Wasm and the files of public/.

import { hash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { ROOT } from "./lib/project.js";
import { CLASSIC_SCRIPTS, PUBLIC, SOURCES } from "./lib/public-files.js";

/** @param {"edge" | "objects"} module */
const wasmOf = (module) => readFileSync(join(ROOT, "build/wasm", module, "index_bg.wasm"));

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
    format: CLASSIC_SCRIPTS.has(source) ? "iife" : "esm",
    target: CLASSIC_SCRIPTS.get(source),
    charset: "utf8",
    write: false,
  });
  return outputFiles[0].text;
}

const texts = new Map(Object.entries(SOURCES).map(([name, source]) => [name, textOf(source)]));

/** @param {string | Buffer} content */
const versionOf = (content) => hash("sha256", content, "base64url").slice(0, 12);

/**
 * Has a page name the version of each file that it loads, so that browsers keep those for good.
 * @param {string} html
 */
function forServing(html) {
  const versioned = html.replace(/(?<=(?:src|href)="\/_anteroom\/)[^"]+/g, (name) => {
    const text = texts.get(name);
    return text ? `${name}?v=${versionOf(text)}` : name;
  });
  return versioned.replace(/^ +/gm, "");
}

/**
 * Writes the module that holds the files, and returns its path. Each text is inside a function, which V8 compiles only
 * when it is called, so an isolate makes strings of only the files and languages that it serves.
 */
function filesModule() {
  const entries = [...texts].map(([name, plain]) => {
    const text = name.endsWith(".html") ? forServing(plain) : plain;
    const file = `{ version: "${versionOf(text)}", text() { return ${JSON.stringify(text)}; } }`;
    return `[${JSON.stringify(name)}, ${file}]`;
  });
  const path = "./build/wasm/files.js";
  writeFileSync(join(ROOT, path), `export const files = new Map([${entries.join(",")}]);`);
  return path;
}

/**
 * Adapts a module's generated bindings, and returns the path of the result.
 * @param {"edge" | "objects"} module
 * @param {string} wasm Where they are to import their compiled Wasm from.
 */
function bindingsOf(module, wasm) {
  const folder = `./build/wasm/${module}`;
  const generated = readFileSync(join(ROOT, folder, "index.js"), "utf8");
  // These imports hide the runtime's globals of the same names, from the bindings alone.
  const watched = "WebAssembly, addEventListener, queueMicrotask, IdentityTransformStream";
  writeFileSync(
    join(ROOT, folder, "watched.js"),
    `import { ${watched} } from "../../../src/worker/js/wasm-globals.js";
${generated.replace('from"./index_bg.wasm"', `from"${wasm}"`)}`,
  );
  return `${folder}/watched.js`;
}

buildSync({
  absWorkingDir: ROOT,
  entryPoints: ["src/worker/js/entry.js"],
  outfile: "build/index.js",
  bundle: true,
  format: "esm",
  alias: {
    "#files": filesModule(),
    "#edge": bindingsOf("edge", "./index_bg.wasm"),
    "#objects": bindingsOf("objects", "../../../src/worker/js/objects-module.js"),
  },
  external: ["cloudflare:*", "*.wasm"],
  define: {
    BUILD: JSON.stringify(versionOf(Buffer.concat([wasmOf("edge"), wasmOf("objects")]))),
  },
});
writeFileSync(join(ROOT, "build/index_bg.wasm"), wasmOf("edge"));
writeFileSync(join(ROOT, "build/objects.wasm"), wasmOf("objects"));

mkdirSync(join(ROOT, "build/browser"), { recursive: true });
for (const name of ["client.js", "embed.js", "board.js"]) {
  writeFileSync(join(ROOT, "build/browser", name), String(texts.get(name)));
}
