// No template that an operator can write harms the sale.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { NAVIGATION, STILL, assertProblem, assertWaitingPage } from "../../support/index.js";
import { hold, startSite } from "../../support/index.js";
import { RUNAWAYS, repeated } from "../../support/input/runaways.js";
import { restartsOf, trappingWorker } from "../../support/traps.js";

const { anteroom } = await startSite({ worker: trappingWorker() });

function assertTemplateRefused(response, cause) {
  assertProblem(response, 422, "invalid_settings");
  assert.match(response.json.detail, /page\.template/);
  assert.match(response.json.detail, cause);
}

const pageOf = (event) => anteroom.request(`/${event}`, { headers: NAVIGATION });

for (const [index, [name, [template, cause]]] of Object.entries(RUNAWAYS).entries()) {
  test(`a template with ${name} is refused or replaced, and harms nobody`, async (t) => {
    const [event, other] = [`runaway-${index}`, `other-${index}`];
    await anteroom.createEvent(event, { ...STILL, routes: [`/${event}`] });
    await anteroom.createEvent(other, STILL);
    const [bystander] = await anteroom.queue(other, 1);
    const socket = await hold(t, "socket", bystander);
    const restarts = await restartsOf(anteroom);
    const json = { page: { template } };

    const preview = await anteroom.admin("POST", `/events/${event}/preview`, { json });
    assertTemplateRefused(preview, cause);
    const change = await anteroom.admin("PATCH", `/events/${event}`, { json });
    if (change.status !== 200) assertTemplateRefused(change, cause);
    for (let visit = 0; visit < 2; visit++) {
      const page = await pageOf(event);
      assertWaitingPage(page);
      assert.match(page.text, /<html lang="en" /);
    }

    await anteroom.visitor(other).join();
    await anteroom.admit(other, { count: 1 });
    await socket.until({ status: "ADMITTED" });
    assert.deepEqual(await restartsOf(anteroom), restarts);
  });
}

test("a template can count with a namespace", async () => {
  const template = `{% set n = namespace(sum=0) %}${repeated(4, "n.sum = n.sum + 2")}Sum {{ n.sum }}`;
  await anteroom.createEvent("sum", { ...STILL, routes: ["/sum"], page: { template } });
  assert.equal((await pageOf("sum")).text, "Sum 8");
  assert.equal((await anteroom.admin("POST", "/events/sum/preview")).json.html, "Sum 8");
});

test("a copy of the built-in template works as an operator's own", async () => {
  const builtIn = readFileSync(
    new URL("../../../public/waiting/waiting.html", import.meta.url),
    "utf8",
  );
  const page = { template: builtIn.replace("<body>", "<body>{{ standing.position + 1 }} is next") };
  await anteroom.createEvent("copy", { ...STILL, routes: ["/copy"], page });
  const { text } = await pageOf("copy");
  assert.match(text, /2 is next[^]*<p id="position">1<\/p>/);
  assert.match(text, /<link rel="stylesheet" href="\/_anteroom\/waiting.css">/);
});
