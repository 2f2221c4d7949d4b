import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { createYielder } from "../../src/engine/yielder.ts";

test("however many jobs are in hand, each takes about one step before the event loop turns", async () => {
  const JOBS = 100;
  let steps = 0;
  // A step takes a millisecond.
  const clock = vi.spyOn(Date, "now").mockImplementation(() => 1000 + steps);
  const letOthersRun = createYielder(50);
  const jobs = Array.from({ length: JOBS }, async () => {
    for (let step = 0; step < 60; step++) {
      await letOthersRun();
      steps++;
    }
  });
  await nextTurn();
  const inOneTurn = steps;
  await Promise.all(jobs);
  clock.mockRestore();
  expect(inOneTurn).toBeLessThanOrEqual(JOBS + 50);
  expect(steps).toBe(60 * JOBS);
});
