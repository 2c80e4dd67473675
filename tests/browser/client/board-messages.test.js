// How the messages of a board's socket add up to a board.

import assert from "node:assert/strict";
import { test } from "node:test";
import { applyMessage } from "../../../public/board/messages.js";

const row = (rank, score) => ({ rank, name: null, score });
const BOARD = { title: "Spring", endsAt: null, ended: false, top: [row(1, 9), row(2, 5)] };

const start = () =>
  applyMessage(undefined, { type: "snapshot", revision: 7, boardRevision: 7, ...BOARD });
const update = (fields) => ({ type: "update", revision: 8, boardRevision: 20, ...fields });

test("an update changes only what it names, and leaves the last board alone", () => {
  const feed = start();
  const { board } = applyMessage(feed, update({ changes: [row(2, 6), row(3, 5)], title: null }));
  const top = [row(1, 9), row(2, 6), row(3, 5)];
  assert.deepEqual(board, { ...BOARD, revision: 20, title: null, top });
  assert.deepEqual(feed, start());
});

test("a length cuts the top short, even to nothing", () => {
  assert.deepEqual(applyMessage(start(), update({ changes: [], length: 0 })).board.top, []);
});

test("an update that is not the next one asks for a new snapshot", () => {
  for (const revision of [7, 9]) {
    assert.equal(applyMessage(start(), update({ revision })), undefined);
  }
  assert.equal(applyMessage(undefined, update()), undefined);
});

test("a message of an unknown type changes nothing", () => {
  assert.deepEqual(applyMessage(start(), { type: "notice" }), start());
});
