// Access codes, from a spreadsheet to a place in the queue.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  API,
  STILL,
  assertProblem,
  assertWaitingPage,
  eventually,
  startSite,
} from "../../support/index.js";
import { auditLog } from "../../support/team.js";

const { anteroom } = await startSite();

const HEADER = "\uFEFFcode,uses\r\n";

/** Makes an event that takes the codes in `csv`, and returns its controls. */
async function presale(event, csv) {
  await anteroom.createEvent(event, {
    ...STILL,
    routes: [`/${event}/*`],
    codes: { required: true },
  });
  const admin = (method, route, options) =>
    anteroom.admin(method, `/events/${event}/codes${route}`, options);
  const upload = (body) => admin("POST", "", { body, headers: { "Content-Type": "text/csv" } });
  if (csv) assert.equal((await upload(csv)).status, 200);
  return {
    admin,
    upload,
    export: async () => (await admin("GET", "")).text,
    lookUp: async (code) => (await admin("POST", "/lookup", { json: { code } })).json,
    join: (code, headers) => anteroom.visitor(event).tryJoin({ code }, headers),
  };
}

describe("access codes", { concurrency: true }, () => {
  test("ignore case, spaces and hyphens, and are refused with the reason", async () => {
    const { join, lookUp } = await presale("typed", "Code\nAB-12\n");
    assertProblem(await join(undefined), 403, "code_required");
    assertProblem(await join("AB-13"), 403, "invalid_code");
    const { reference } = (await join(" a b–1 2 ")).json;
    assertProblem(await join("AB12"), 403, "code_used_up");
    assert.deepEqual(await lookUp("ab12"), {
      code: "AB-12",
      uses: 1,
      used: 1,
      revoked: false,
      references: [reference],
    });
  });

  test("are exported as text, which reads back the same, and the log says by whom", async () => {
    const { upload, lookUp, ...codes } = await presale("export", "code,uses\nx1;=1+1;y,1\n");
    const file = await codes.export();
    assert.equal(file, `${HEADER}x1;'=1+1;y,1\r\n`);
    const entry = (await auditLog(anteroom, "event=export")).at(-1);
    assert.partialDeepStrictEqual(entry, { actor: "ADMIN_TOKEN", action: "exportCodes" });

    await upload(file);
    assert.equal((await lookUp("x1;=1+1;y")).uses, 1);
    assert.equal(await codes.export(), file);
  });

  test("have exactly their uses in a race", async () => {
    const { join, lookUp } = await presale("race", "code;uses\nFANS;7\n");
    const answers = await Promise.all(Array.from({ length: 100 }, () => join("fans")));
    assert.equal(answers.filter(({ status }) => status === 200).length, 7);
    assert.equal((await lookUp("fans")).used, 7);
  });

  test("cost a script nothing more after a lost reply", async () => {
    const { join, lookUp } = await presale("lost", "code\nONE\n");
    const send = async () => (await join("ONE", { "Idempotency-Key": "the same" })).json.ticket;
    const [first, second] = [await send(), await send()];
    assert.ok(first && first === second);
    assert.equal((await lookUp("ONE")).used, 1);
  });

  test("are typed into the page, where a lost reply and a reload cost nothing", async () => {
    const { lookUp } = await presale("page", "code\nONE\n");
    const visitor = anteroom.visitor("page");
    await eventually(async () =>
      assert.match((await visitor.navigate("/page/a")).text, /data-state="code"/),
    );
    const sent = await visitor.request(`${API}/events/page/code?return=/page/a`, {
      method: "POST",
      headers: { "Content-Type": "application/x-www-form-urlencoded" },
      body: "code=one",
    });
    assert.deepEqual([sent.status, sent.headers.location], [303, "/page/a"]);
    await anteroom.visitor("page", { jar: visitor.jar.cloneSync() }).navigate("/page/a");
    for (let load = 0; load < 2; load++) assertWaitingPage(await visitor.navigate("/page/a"));
    assert.deepEqual([(await lookUp("ONE")).used, (await anteroom.stats("page")).joined], [1, 1]);
  });

  test("slow a guesser's address alone, for a moment, and never trouble the Room", async () => {
    const { admin, join } = await presale("guess", "code,uses\nRIGHT,9\n");
    const [generated] = (await admin("POST", "", { json: { count: 1 } })).json.codes;
    const guesser = { "CF-Connecting-IP": "192.0.2.1" };
    await join("WRONG", guesser);
    const before = (await anteroom.stats("guess")).roomCalls;
    const answers = await Promise.all(
      Array.from({ length: 200 }, (_, at) => join(`G${at}`, guesser)),
    );
    assert.ok((await anteroom.stats("guess")).roomCalls - before < 20);
    assert.deepEqual(
      new Set(answers.map(({ json }) => json.code)),
      new Set(["invalid_code", "too_many_guesses"]),
    );
    assert.equal((await join("RIGHT", { "CF-Connecting-IP": "192.0.2.2" })).status, 200);
    assert.equal((await join(generated, guesser)).status, 200);
    await eventually(async () => (await join("RIGHT", guesser)).status === 200);
  });

  test("stay revoked when their file is imported again, and the places that they gave stay", async () => {
    const { admin, join, upload } = await presale("revoked", "code,uses\nLEAKED,5\n");
    const early = anteroom.visitor("revoked");
    await early.join({ code: "leaked" });
    assert.equal((await admin("POST", "/revoke", { json: { code: "leaked" } })).json.revoked, true);
    await upload("code,uses\nLEAKED,5\n");
    assertProblem(await join("leaked"), 403, "invalid_code");
    assert.equal((await early.join()).status, "QUEUED");
    assertProblem(await admin("POST", "/revoke", { json: { code: "x" } }), 404, "unknown_code");
    await eventually(async () => {
      const { entries } = (await anteroom.admin("GET", "/audit?event=revoked")).json;
      assert.deepEqual(
        entries.map(({ action }) => action),
        ["revokeCode", "importCodes", "put"],
      );
    });
  });

  test("are generated, and exported in a file that imports as it is", async () => {
    const [made, copy] = [await presale("made"), await presale("copy")];
    const { codes, total } = (await made.admin("POST", "", { json: { count: 6000, uses: 2 } }))
      .json;
    assert.deepEqual([new Set(codes).size, total], [6000, 6000]);
    const file = await made.export();
    assert.equal(
      file,
      HEADER +
        codes
          .toSorted()
          .map((code) => `${code},2\r\n`)
          .join(""),
    );
    assert.partialDeepStrictEqual((await copy.upload(file)).json, { imported: 6000, total: 6000 });
    assert.equal((await copy.join(codes[0])).status, 200);
  });

  test("are imported all or not at all, and the answer names the row", async () => {
    const sale = await presale("faulty");
    for (const row of ["a-1,1", "B,many", "1.2E+15,1", ",3"]) {
      const answer = await sale.upload(`code,uses\nA1,1\n${row}\n`);
      assert.match(answer.json.detail, /row 3/i);
    }
    assert.equal(await sale.export(), HEADER);
  });

  test("outlive a reset with their uses back, and go with their event", async () => {
    const sale = await presale("again", "code\nONE\n");
    await sale.join("ONE");
    await anteroom.admin("POST", "/events/again/reset");
    assert.equal((await sale.join("ONE")).status, 200);
    await anteroom.admin("DELETE", "/events/again");
    assert.equal(await (await presale("again")).export(), HEADER);
  });
});
