// Lint rules for all of the project's JavaScript. Paths are relative to the repository root.

import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build/", "target/", ".state/", ".wrangler/", "tests/releases/*/served/"] },
  { ignores: ["examples/*/{build,.next,.react-router}/"] },
  js.configs.recommended,
  { files: ["**/*.jsx"], languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } } },
  { rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
  { files: ["public/**", "src/**"], languageOptions: { globals: globals.browser } },
  { files: ["cli/**", "scripts/**", "examples/**"], languageOptions: { globals: globals.node } },
  // The kit runs in Node and in Workers, so it may use only what both have.
  { files: ["kit/**"], languageOptions: { globals: globals["shared-node-browser"] } },
  // Tests run in Node, and hand functions to the browser.
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
