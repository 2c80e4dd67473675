// Importing and exporting scores as CSV. The engine's tests cover the ways to spell a file.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertProblem, createBoard, inSeconds, startSite } from "../../support/index.js";

const { anteroom } = await startSite();

const HEADER = "\uFEFFrank,member,name,score";
const lines = (...rows) => rows.map((row) => `${row}\r\n`).join("");
const rowsOf = (csv) => csv.split("\r\n").slice(1, -1);

test("an import is one write, in which ties follow the rows and others keep their place", async () => {
  const board = await createBoard(anteroom, "merged");
  await board.write({ member: "kept", name: "Herons", set: 5 });
  const { revision } = await board.write({ member: "absent", set: 5 });
  const answer = await board.import(lines("member,name,score", "z,,5", "y,Otters,5", "kept,,5"));
  assert.partialDeepStrictEqual(answer, { imported: 3, members: 4, revision: revision + 1 });
  assert.equal(
    await board.export(),
    lines(HEADER, "1,kept,Herons,5", "2,absent,,5", "3,z,,5", "4,y,Otters,5"),
  );
});

test("007 and 7 are two members", async () => {
  const board = await createBoard(anteroom, "zeros");
  await board.import(lines("member,score", "007,2", "7,1"));
  assert.deepEqual([(await board.member("007")).score, (await board.member("7")).score], [2, 1]);
});

test("files load as spreadsheets save them, in the charset that their type names", async () => {
  const european = lines("sep=;", "Score;Name;Member;Notes", "1 200,00;Équipe Hérons;a;", ";;;");
  const unicode = "\uFEFFmember\tname\tscore\na\tÉquipe Hérons\t1200";
  for (const [id, body, type] of [
    ["latin", Buffer.from(european, "latin1"), "text/csv; charset=windows-1252"],
    ["wide", Buffer.from(unicode, "utf16le"), "text/tab-separated-values; charset=utf-16le"],
    ["excel", '\uFEFFmember,name,score\ra,Équipe Hérons,"1,200"', "application/vnd.ms-excel"],
  ]) {
    const board = await createBoard(anteroom, id);
    await board.import(body, type);
    assert.deepEqual(await board.member("a"), { rank: 1, name: "Équipe Hérons", score: 1200 });
  }
});

test("one bad row refuses the whole file, with its number and the cause", async () => {
  const board = await createBoard(anteroom, "refused");
  const { revision } = await board.write({ member: "a", set: 1 });
  for (const [row, detail] of [
    ["c,1.5", /^row 4: score: /],
    [",3", /^row 4: member: /],
    ["b,3", /^row 4: member: /],
    ["c,1,200", /^row 4: /],
  ]) {
    const response = await board.tryImport(lines("member,score", "a,9", "b,2", row));
    assertProblem(response, 422, "invalid_csv");
    assert.match(response.json.detail, detail);
  }
  assertProblem(await board.tryImport(lines("who,points", "a,9")), 422, "invalid_csv");
  assert.equal((await board.stats()).revision, revision);
  assert.equal(await board.export(), lines(HEADER, "1,a,,1"));
});

test("an export runs no formula, and imports back as it was", async () => {
  const [board, copy] = [await createBoard(anteroom, "from"), await createBoard(anteroom, "to")];
  const names = ["=1+1", "+1", "-1", "@SUM(A1)", "'=1", "'Tis", 'Say "hi", twice', "여우; 🦊"];
  for (const name of names) await board.write({ member: name, name, set: -5 });

  const { text, headers } = await board.admin("GET", "/scores");
  assert.match(headers["content-type"], /^text\/csv/);
  assert.deepEqual(
    rowsOf(text).slice(0, 4),
    names.slice(0, 4).map((name, index) => `${index + 1},'${name},'${name},-5`),
  );
  await copy.import(text);
  for (const name of names) assert.deepEqual(await copy.member(name), await board.member(name));
});

test("a large export has each member once: by id while live, and by rank once ended", async () => {
  const count = 12_000;
  const board = await createBoard(anteroom, "large");
  const members = Array.from({ length: count }, (_, index) => `m${100_000 + index}`);
  await board.import(["member,score", ...members.map((id, score) => `${id},${score}`)].join("\n"));
  const byId = members.map((id, score) => `${count - score},${id},,${score}`);
  assert.deepEqual(rowsOf(await board.export()), byId);

  await board.patch({ endsAt: inSeconds(0) });
  assert.deepEqual(rowsOf(await board.export()), byId.toReversed());
});

test("rows that only look like faults are loaded", async () => {
  const korean = Buffer.concat([
    Buffer.from("member,name,score\na,"),
    Buffer.from("b1e8", "hex"),
    Buffer.from(",1"),
  ]);
  for (const [index, [body, row, type]] of [
    ["member,score\nGrand Slam,0", "1,Grand Slam,,0"],
    ['member,score,notes\na,1,"Paid\nMay, 20"', "1,a,,1"],
    ["member,name,score\na,Zo\uFFFD,1", "1,a,Zo\uFFFD,1"],
    ["member,name,score\na,Paper\tHerons,1", "1,a,Paper Herons,1"],
    [korean, "1,a,김,1", "text/csv; charset=cp949"],
  ].entries()) {
    const board = await createBoard(anteroom, `odd-${index}`);
    await board.import(body, type);
    assert.deepEqual(rowsOf(await board.export()), [row]);
  }
});
