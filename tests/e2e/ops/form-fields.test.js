// The dashboard's forms offer the settings that the Rust types have, with their kinds and defaults.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { parse } from "yaml";
import { BOARD_SECTIONS } from "../../../public/admin/settings/board-fields.js";
import { SECTIONS } from "../../../public/admin/settings/fields.js";
import { POOL_SECTIONS } from "../../../public/admin/settings/pool-fields.js";
import { ROOT } from "../../../scripts/lib/project.js";

const SPEC = readFileSync(join(ROOT, "docs/reference/openapi.yaml"), "utf8");
const { schemas } = parse(SPEC).components;

/** Each setting's dotted path and schema. Sections are opened, and not listed themselves. */
const settingsIn = ({ properties }, prefix = "") =>
  Object.entries(properties).flatMap(([name, schema]) =>
    schema.properties ? settingsIn(schema, `${prefix}${name}.`) : [[prefix + name, schema]],
  );

/** The kinds of control that can hold every value of a setting. */
function kindsFor(schema) {
  if (schema.writeOnly) return ["secret"];
  if (schema.enum) return ["choice"];
  if (schema.format === "date-time") return ["time"];
  return {
    string: ["text", "prose", "code", "language"],
    integer: [schema.minimum < 0 ? "number" : "count"],
    number: ["number"],
    boolean: ["flag"],
    array: ["lines", "routes", "words"],
    object: ["wording"],
  }[schema.type];
}

for (const [name, sections] of [
  ["Settings", SECTIONS],
  ["PoolSettings", POOL_SECTIONS],
  ["BoardSettings", BOARD_SECTIONS],
]) {
  describe(`the form for ${name}`, () => {
    const settings = new Map(settingsIn(schemas[name]));
    // Only `anteroom apply` writes this one.
    settings.delete("applied");
    const fields = sections.flatMap((section) => section.fields);

    test("has one field for each setting, and no other", () => {
      assert.deepEqual(fields.map(({ path }) => path).sort(), [...settings.keys()].sort());
    });

    test("has the right kind of control for each", () => {
      for (const { path, kind } of fields) {
        assert.ok(kindsFor(settings.get(path)).includes(kind), `${path} is no ${kind}`);
      }
    });

    test("offers every choice, with the default first", () => {
      for (const { path, choices } of fields.filter(({ kind }) => kind === "choice")) {
        const { enum: values, default: usual = "" } = settings.get(path);
        assert.deepEqual(Object.keys(choices).filter(Boolean).sort(), values.toSorted(), path);
        assert.equal(Object.keys(choices)[0], usual, path);
      }
    });

    test("shows the default of each number that is left blank", () => {
      for (const { path, blank } of fields) {
        const usual = settings.get(path).default;
        if (typeof usual === "number") assert.equal(blank, String(usual), path);
        else assert.ok(Number.isNaN(Number(blank)), `${path} has no default of ${blank}`);
      }
    });
  });
}
