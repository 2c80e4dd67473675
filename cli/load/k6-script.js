// Writes the k6 scenario as one file, which is what k6's distributed runners take. It holds no secret.

import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";

/** @import { Api } from "../api.js" */
/** @import { Plan } from "./plan.js" */

const HOW_TO_RUN = "Give each runner an operator's token in the variable ANTEROOM_TOKEN.";

/**
 * @param {string} file
 * @param {Api} api
 * @param {Plan} plan
 */
export async function writeK6Script(file, { base }, plan) {
  /** The bundler that wrangler brings along. @type {typeof import("esbuild")} */
  const esbuild = createRequire(import.meta.resolve("wrangler"))("esbuild");
  const { outputFiles } = await esbuild.build({
    absWorkingDir: import.meta.dirname,
    entryPoints: ["k6-scenario.js"],
    bundle: true,
    format: "esm",
    external: ["k6/*"],
    define: { "process.env.RUN": JSON.stringify(JSON.stringify({ base, plan })) },
    banner: { js: `// Written by \`anteroom load --k6\`. ${HOW_TO_RUN}\n` },
    write: false,
  });
  writeFileSync(file, outputFiles[0].text);
  console.log(`Wrote ${file}, and sent nothing. To start it: k6 run ${file}\n${HOW_TO_RUN}`);
}
