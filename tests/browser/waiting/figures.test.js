// The figures that the waiting page shows between polls, and across reloads.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Figures } from "../../../public/card/figures.js";
import { Memory } from "../../../public/card/memory.js";

const STANDING = { position: 1000, etaMs: 100_000, nextPollMs: 30_000, revision: 1 };

test("between polls the time left falls, and the position does not", () => {
  const { position, etaMs } = new Figures(STANDING, 0).at(10_000, 1000);
  assert.deepEqual({ position, etaMs }, { position: 1000, etaMs: 90_000 });
});

test("a new position is rolled down to, not jumped to", () => {
  const figures = new Figures(STANDING, 0);
  figures.update({ ...STANDING, position: 500 }, 0);
  const { position } = figures.at(200, 1000);
  assert.ok(position > 500 && position < 1000, `at ${position}`);
  assert.equal(figures.at(1000, 1000).position, 500);
});

test("there is no time left while the queue is paused", () => {
  assert.equal(new Figures({ ...STANDING, paused: true }, 0).at(20_000, 1000).etaMs, null);
});

test("nothing moves once the next poll is overdue", () => {
  const figures = new Figures(STANDING, 0);
  assert.deepEqual(figures.at(30_000, 1000), figures.at(600_000, 1000));
});

test("an older figure, from a server that is a moment behind, does not raise the position", () => {
  const memory = new Memory("behind");
  memory.notePosition(290, 8);
  assert.equal(memory.notePosition(301, 7), 290);
});

test("a new ticket from another tab starts the figures afresh, and forgets the reminder", () => {
  const memory = new Memory("afresh");
  memory.notePosition(3, 1);
  memory.keep({ hasReminder: true, alert: true });
  assert.equal(memory.notePosition(1000, 2), 1000);
  assert.partialDeepStrictEqual(memory.values, {
    start: 1000,
    hasReminder: undefined,
    alert: true,
  });

  const figures = new Figures({ ...STANDING, position: 3 }, 0);
  figures.update(STANDING, 0);
  assert.equal(figures.at(0, 1000).position, 1000);
});
