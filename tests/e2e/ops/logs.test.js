// What the Worker prints during a sale, as `make serve` runs it.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import { API, BRISK, INVITE_SECRET, Visitor } from "../../support/index.js";
import { eventually, makeInvite, request, startOrigin } from "../../support/index.js";
import { temporaryFolder } from "../../support/programs/make.js";
import { startServer } from "../../support/programs/programs.js";
import { refuse, startReceiver } from "../../support/shop/receiver.js";

const REFUSALS = 50;

test("logs are sampled JSON lines, with no ticket, token, secret, contact or URL in them", async (t) => {
  const origin = await startOrigin();
  t.after(origin.stop);
  origin.on("/tickets/broken", (_, response) => response.destroy());
  const tokens = { ADMIN_TOKEN: randomUUID(), READ_TOKEN: randomUUID() };
  const env = { ...tokens, ORIGIN: origin.url, STATE: await temporaryFolder(t) };
  const worker = await startServer(["node", "scripts/serve.js"], { env });
  t.after(worker.stop);
  const operate = (method, token, json) =>
    request(worker.url, `${API}/admin/events/sale`, {
      method,
      json,
      headers: { Authorization: `Bearer ${token}` },
    });

  const receiver = await startReceiver(t);
  receiver.answer = refuse(500);
  const { webhook } = receiver;
  const settings = {
    ...BRISK,
    routes: ["/tickets/*"],
    invites: { secret: INVITE_SECRET },
    webhook,
  };
  await operate("PUT", tokens.ADMIN_TOKEN, settings);
  assert.equal((await operate("DELETE", tokens.READ_TOKEN)).status, 403);
  const member = "member@example.com";
  const invite = await makeInvite("sale", member);
  const visitor = await new Visitor(worker.url, "sale").enter({ invite });
  const contact = "absent@example.com";
  const absent = new Visitor(worker.url, "sale");
  await absent.join();
  await absent.call("POST", "notify", { json: { contact } });
  await absent.call("POST", "notify", { json: { contact: `${contact}\n${contact}` } });
  await receiver.until("visitor.called");
  for (let sent = 0; sent < REFUSALS; sent++) {
    await visitor.call("GET", "status", { headers: { "Anteroom-Ticket": `${visitor.ticket}x` } });
  }
  assert.equal((await visitor.request(`/tickets/broken?for=${member}`)).status, 502);
  await eventually(() => worker.output().includes("origin_unreachable"));
  await worker.stop();

  const output = worker.output();
  const lines = output.match(/^(?!Anteroom is listening).+/gm).map((line) => JSON.parse(line));
  assert.partialDeepStrictEqual(lines, [
    { message: "changed", event: "sale" },
    { message: "refused", code: "forbidden", status: 403 },
    { message: "refused", code: "invalid_ticket", status: 401, event: "sale" },
    { message: "refused", code: "origin_unreachable", status: 502 },
  ]);
  assert.ok(lines.every(({ level }) => level));
  assert.ok(lines.filter(({ code }) => code === "invalid_ticket").length < REFUSALS / 10);

  const { ticket, token } = visitor;
  const hidden = { ...tokens, INVITE_SECRET, invite, member, ticket, token, path: "/tickets" };
  for (const [name, value] of Object.entries({ ...hidden, ...webhook, contact }))
    assert.ok(!output.includes(value), name);
});
