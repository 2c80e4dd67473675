// The draw: what it publishes, how anyone can check it, and the order in which it lets people in.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { describe, test } from "node:test";
import { promisify } from "node:util";
import { ROOT } from "../../../scripts/lib/project.js";
import { API, HOUR, assertProblem, eventually, inSeconds } from "../../support/index.js";
import { sleep, startSite } from "../../support/index.js";

const { anteroom } = await startSite();

/** A pre-queue of `count` entrants, and what its summary says of the draw to come. */
async function enterDraw(event, count, settings) {
  await anteroom.createEvent(event, { order: "draw", opensAt: inSeconds(HOUR), ...settings });
  const entrants = Array.from({ length: count }, () => anteroom.visitor(event));
  await Promise.all(entrants.map((entrant) => entrant.join()));
  return { entrants, promised: (await anteroom.summary(event)).draw };
}

/** Draws now, and resolves to the entrants' standings once they and the summary know. */
async function draw(event, entrants) {
  await anteroom.patch(event, { drawAt: inSeconds(0) });
  await eventually(async () => "seed" in (await anteroom.summary(event)).draw);
  return Promise.all(entrants.map((entrant) => entrant.pollUntil(({ place }) => place)));
}

function checkDraw(event, seedHash, numbers) {
  const args = [
    "examples/check-draw.js",
    `${anteroom.url}${API}/events/${event}`,
    seedHash,
    ...numbers,
  ];
  return promisify(execFile)(process.execPath, args, { cwd: ROOT });
}

describe("a draw", { concurrency: 3 }, () => {
  // Past 256 entrants the permutation widens.
  for (const count of [1, 20, 300]) {
    test(`of ${count} gives each place once, as the example script recomputes`, async () => {
      const event = `of-${count}`;
      const { entrants, promised } = await enterDraw(event, count);
      const standings = await draw(event, entrants);
      const places = standings.map(({ place }) => place).toSorted((a, b) => a - b);
      assert.deepEqual(
        places,
        entrants.map((_, index) => index + 1),
      );

      standings.push(await anteroom.visitor(event).join());
      const { stdout } = await checkDraw(
        event,
        promised.seedHash,
        standings.map(({ number }) => number),
      );
      assert.deepEqual(stdout.trim().split("\n"), [
        `The seed matches its hash. The draw had ${count} entrants.`,
        ...standings.map(({ number, place }) => `Entry ${number} has place ${place}.`),
      ]);
    });
  }

  test("shows only its seed's hash beforehand, and no place", async () => {
    const { entrants, promised } = await enterDraw("sealed", 1);
    assert.deepEqual(Object.keys(promised), ["seedHash"]);
    assert.doesNotMatch((await anteroom.admin("GET", "/events/sealed")).text, /seed/);
    const { status, number, place, position } = await entrants[0].poll();
    assert.deepEqual([status, number, place, position], ["PREQUEUE", 1, undefined, undefined]);
    await assert.rejects(checkDraw("sealed", promised.seedHash, [1]), /no draw yet/);
  });

  test("fails the check if a reset has changed its seed", async () => {
    const { promised } = await enterDraw("swapped", 1);
    await anteroom.reset("swapped");
    await eventually(
      async () => (await anteroom.summary("swapped")).draw.seedHash !== promised.seedHash,
    );
    await draw("swapped", await anteroom.queue("swapped", 1));
    await assert.rejects(checkDraw("swapped", promised.seedHash, [1]), /does not match/);
  });

  test("puts someone who joins just after it behind everyone in it", async () => {
    await enterDraw("missed", 5);
    await anteroom.patch("missed", { drawAt: inSeconds(0) });
    const { status, position, afterDraw } = await anteroom.visitor("missed").join();
    assert.deepEqual([status, position, afterDraw], ["QUEUED", 6, true]);
  });

  test("lets people in by the place that they drew", async () => {
    const { entrants } = await enterDraw("order", 12, { ratePerMinute: 0 });
    const places = (await draw("order", entrants)).map(({ place }) => place);
    const admitted = [];
    const waits = entrants.map(async (entrant, index) => {
      const { status } = await entrant.pollUntil(({ status }) => status !== "QUEUED");
      if (status === "ADMITTED") admitted.push(places[index]);
    });
    await anteroom.patch("order", { opensAt: inSeconds(0) });
    await anteroom.admit("order", { count: 3 });
    await eventually(() => admitted.length === 3);
    await anteroom.patch("order", { state: "closed" });
    await Promise.all(waits);
    assert.deepEqual(admitted.toSorted(), [1, 2, 3]);
  });

  test("cannot be called off once people have joined, or made again", async () => {
    const change = (json) => anteroom.admin("PATCH", "/events/final", { json });
    const { entrants } = await enterDraw("final", 2);
    assertProblem(await change({ order: "fifo" }), 409, "would_reorder");
    await draw("final", entrants);
    assertProblem(await change({ drawAt: inSeconds(600) }), 409, "would_reorder");
    assert.equal((await change({ opensAt: inSeconds(2 * HOUR) })).status, 200);
  });
});

/**
 * Changes a draw that has one entrant in the last second before it is due. A busy machine can
 * miss that second, and then it tries again with another event.
 */
async function changeAtTheLastMoment(name, timeField, changes) {
  for (let attempt = 1; attempt <= 20; attempt++) {
    const event = `${name}-${attempt}`;
    const { promised } = await enterDraw(event, 1);
    const due = inSeconds(2);
    await anteroom.patch(event, { [timeField]: due });
    await sleep(Math.max(0, Date.parse(due) - 900 - Date.now()));
    const response = await anteroom.admin("PATCH", `/events/${event}`, { json: changes });
    if (Date.now() >= Date.parse(due)) continue;
    assert.equal(response.status, 200, response.text);
    return { event, promised };
  }
  assert.fail("no change was answered within the last second");
}

const untilDrawn = (event) =>
  eventually(async () => {
    const { draw } = await anteroom.summary(event);
    return "seed" in draw && draw;
  });

describe("a draw's published hash", { concurrency: true }, () => {
  test("survives a change of stock in the last second", async () => {
    const { event, promised } = await changeAtTheLastMoment("stock", "drawAt", { stock: 99 });
    assert.equal((await untilDrawn(event)).seedHash, promised.seedHash);
    await checkDraw(event, promised.seedHash, [1]);
  });

  for (const field of ["drawAt", "opensAt"]) {
    test(`survives a later ${field} that is set in the last second`, async () => {
      const later = { [field]: inSeconds(HOUR / 2) };
      const { event, promised } = await changeAtTheLastMoment(field.toLowerCase(), field, later);
      await anteroom.patch(event, { drawAt: inSeconds(0) });
      assert.equal((await untilDrawn(event)).seedHash, promised.seedHash);
      await checkDraw(event, promised.seedHash, [1]);
    });
  }

  test("is a new one when an empty draw that was made is scheduled again", async () => {
    await enterDraw("again", 0);
    await anteroom.patch("again", { drawAt: inSeconds(0) });
    const revealed = await untilDrawn("again");

    await anteroom.patch("again", { drawAt: inSeconds(HOUR / 2) });
    await eventually(async () => {
      const { draw } = await anteroom.summary("again");
      assert.deepEqual(Object.keys(draw), ["seedHash"]);
      assert.notEqual(draw.seedHash, revealed.seedHash);
    });
  });
});
