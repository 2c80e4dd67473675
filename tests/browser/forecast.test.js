// The figures that the waiting page shows between polls.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Forecast } from "../../public/card/forecast.js";

const STANDING = { position: 1000, etaMs: 100_000, nextPollMs: 30_000, revision: 1 };

test("the position falls between polls, no faster than the queue should", () => {
  const { position, etaMs } = new Forecast(STANDING, 0).advance(10_000);
  assert.ok(position >= 900 && position < 1000, `at ${position}`);
  assert.equal(etaMs, 90_000);
});

test("the position shown does not rise when the queue was slower than forecast", () => {
  const forecast = new Forecast(STANDING, 0);
  const { position } = forecast.advance(30_000);
  forecast.update({ ...STANDING, position: 990, revision: 2 }, 30_000);
  assert.equal(forecast.advance(31_000).position, position);
});

test("a new position is rolled down to, not jumped to", () => {
  const forecast = new Forecast({ ...STANDING, etaMs: null }, 0);
  forecast.update({ ...STANDING, etaMs: null, position: 500, revision: 2 }, 0);
  const { position } = forecast.advance(200);
  assert.ok(position > 500 && position < 1000, `at ${position}`);
  assert.equal(forecast.advance(1000).position, 500);
});

test("nothing moves while the queue is paused", () => {
  const forecast = new Forecast({ ...STANDING, paused: true }, 0);
  assert.deepEqual(forecast.advance(20_000), { ...forecast.advance(0), position: 1000 });
});

test("before the opening the time left falls, and the position does not", () => {
  const forecast = new Forecast({ ...STANDING, opensAt: "2027-03-01T09:00:00Z" }, 0);
  const { position, etaMs } = forecast.advance(20_000);
  assert.deepEqual({ position, etaMs }, { position: 1000, etaMs: 80_000 });
});

test("nothing moves once the next poll is overdue", () => {
  const forecast = new Forecast(STANDING, 0);
  assert.deepEqual(forecast.advance(30_000), forecast.advance(600_000));
});

test("a new ticket from another tab starts the figures afresh", () => {
  const forecast = new Forecast({ ...STANDING, position: 3 }, 0);
  forecast.update({ ...STANDING, revision: 2 }, 0);
  const { position, progress } = forecast.advance(0);
  assert.equal(position, 1000);
  assert.ok(progress < 0.01);
});
