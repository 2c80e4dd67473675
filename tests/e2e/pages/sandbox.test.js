// The built sandbox renders templates, and outlives those that run away.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../../../scripts/lib/project.js";
import { templateRunner } from "../../../src/worker/js/sandbox.js";
import { RUNAWAYS } from "../../support/input/runaways.js";

const module = new WebAssembly.Module(readFileSync(join(ROOT, "build/sandbox.wasm")));

/** Returns a function that tells how many instances have been made since. */
function countInstances(t) {
  const { mock } = t.mock.method(WebAssembly, "Instance");
  return () => mock.callCount();
}

test("the sandbox can call nothing outside itself", () => {
  assert.deepEqual(WebAssembly.Module.imports(module), []);
});

test("values are escaped, null is none, and a missing variable is empty", () => {
  const template = "잠시 {{ title }}|{{ eta is none }}|{{ missing }}|{{ t['a.b'] + 1 }}";
  const context = JSON.stringify({ title: "<é😀>", eta: null, t: { "a.b": 1 } });
  assert.match(templateRunner(module)(template, context), /^잠시 &lt;é😀&gt;\|true\|\|2$/i);
});

test("with no context a template is compiled, but not run", () => {
  const run = templateRunner(module);
  assert.equal(run("Hello {{ nothing() }}"), "");
  assert.throws(() => run("Hello {{ nothing() }}", "{}"), /unknown function/);
  assert.throws(() => run("Hello\n{% if %}"), /syntax error.*waiting\.html:2/);
});

test("the largest template of plain variables is within the limits", () => {
  assert.equal(templateRunner(module)("{{a}}".repeat(13_107), '{"a": 1}'), "1".repeat(13_107));
});

for (const [name, [template, cause]] of Object.entries(RUNAWAYS)) {
  test(`a template with ${name} fails with its cause, and the next one renders`, () => {
    const run = templateRunner(module);
    assert.throws(() => run(template, "{}"), cause);
    assert.equal(run("{{ a }}", '{"a": 1}'), "1");
  });
}

test("templates share one instance, until it has grown too large", (t) => {
  const [run, instances] = [templateRunner(module), countInstances(t)];
  const render = (index) =>
    assert.equal(run(`${index}{#${"x".repeat(60_000)}#}`, "{}"), `${index}`);
  for (let page = 0; page < 100; page++) render(page % 3);
  assert.equal(instances(), 1);
  // Together these are more than an instance may hold.
  for (let index = 0; index < 400; index++) render(index);
  assert.ok(instances() > 1);
});

test("a template that trapped is not tried again for 10 seconds", (t) => {
  t.mock.timers.enable({ apis: ["Date"] });
  const run = templateRunner(module);
  const template = "{% for _ in list %}{{ loop.cycle() }}{% endfor %}Fine";
  assert.throws(() => run(template, '{"list": [1]}'), /failed/);

  t.mock.timers.tick(9999);
  assert.throws(() => run(template, '{"list": []}'), /failed/);
  assert.equal(run(template), "");
  t.mock.timers.tick(1);
  assert.equal(run(template, '{"list": []}'), "Fine");
});
