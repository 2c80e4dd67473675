// Random adds, sets, removals and crashes, checked against a plain sort. SEED picks another run.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { createBoard, startSite } from "../../support/index.js";

const SEED = process.env.SEED ?? "0";
const [ROUNDS, STEPS, MEMBERS] = [3, 70, 30];

let draws = 0;
const below = (bound) =>
  createHash("sha256").update(`${SEED}/${draws++}`).digest().readUInt32BE() % bound;

/** A map keeps the order of insertion and the sort is stable, which settles ties. */
const scores = new Map();
const sorted = () => [...scores].sort(([, a], [, b]) => b - a);

async function step(board) {
  const member = `m${below(MEMBERS)}`;
  if (below(8) === 0) {
    scores.delete(member);
    return board.remove(member);
  }
  // So few different scores make most members tie.
  const [kind, amount] = [["add", "set"][below(2)], below(7) - 3];
  const score = kind === "set" ? amount : (scores.get(member) ?? 0) + amount;
  if (score !== scores.get(member)) scores.delete(member);
  scores.set(member, score);

  const rank = 1 + sorted().findIndex(([each]) => each === member);
  const answer = await board.write({ member, name: member, [kind]: amount });
  assert.partialDeepStrictEqual(answer, { score, rank });
}

test(`a board agrees with a plain sort through writes and crashes (seed ${SEED})`, async () => {
  const { anteroom } = await startSite();
  const board = await createBoard(anteroom, "random", { top: MEMBERS });
  for (let round = 0; round < ROUNDS; round++) {
    for (let done = 0; done < STEPS; done++) await step(board);
    const { revision } = await board.stats();
    if (round < ROUNDS - 1) await anteroom.restart();

    const view = await board.view();
    const rows = sorted().map(([name, score], index) => ({ rank: index + 1, name, score }));
    assert.deepEqual([view.top, view.revision], [rows, revision]);
  }
});
