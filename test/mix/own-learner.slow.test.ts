import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sumBy } from "es-toolkit/math";
import { expect, test } from "vitest";
import { packagePath } from "../../src/core/package.ts";
import { generate, mix, verify } from "../../src/index.ts";

const names = Array.from({ length: 40 }, (_, copy) => `v${copy}`);
const each = (value) => Object.fromEntries(names.map((name) => [name, value]));
const moody = { correct: 0.3, incorrect: 0.3, frustrated: 0.3, begging: 0.1 };
const tutoring = {
  max_rounds: 10,
  max_stall: 3,
  states: {
    frustrated: { description: "Vents, and gives no answer.", tutor_action: "Acknowledge it. Offer a smaller step." },
    begging: { description: "Asks: what is the fix?", tutor_action: "Decline, kindly." },
  },
  variants: each(moody),
  transitions: each({ frustrated: { begging: 0.8, correct: 0.2 }, begging: { comprehension: 0.6, incorrect: 0.4 } }),
};

const out = mkdtempSync(join(tmpdir(), "own-learner-"));
const inputs = [packagePath("datasets", "starter", "cases.jsonl")];
const report = await generate({ inputs, out, limit: 3, sandbox: "embedded", config: { tutoring } });
const file = join(out, "dialogues.jsonl");
const rows = readFileSync(file, "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const drawn = rows.flatMap(({ turns }) => turns.slice(1));

test("mix agrees with a run of a learner who has their own states, transitions and stall limit", async () => {
  const predicted = (await mix({ from: out })).variants.v0;
  expect([rows.length, predicted.yield, predicted.attempts]).toEqual([120, expect.closeTo(1), expect.closeTo(1)]);
  expect(rows.flatMap(({ rejected_dialogues }) => rejected_dialogues)).toEqual([]);
  // Each bound is about three standard errors.
  for (const [state, share] of Object.entries(predicted.accepted)) {
    expect(Math.abs(drawn.filter((turn) => turn.state === state).length / drawn.length - share)).toBeLessThan(0.04);
  }
  expect(Math.abs(1 + drawn.length / rows.length - predicted.mean_rounds)).toBeLessThan(0.45);
  const redraws = sumBy(Object.values(report.mix), (variant) => variant.redraws);
  expect(Math.abs(redraws / rows.length - predicted.doomed_rate)).toBeLessThan(0.13);
  // The shares that were asked for would be a poor prediction.
  expect(moody.frustrated - predicted.accepted.frustrated).toBeGreaterThan(0.1);
  expect(Math.max(...Object.values(report.mix).map((variant) => variant.longest_stall))).toBe(3);
});

test("a fit to the run's own dialogues finds its transitions, and sets one variant at no distance from itself", async () => {
  const { config } = await mix({ fit: file, from: out });
  expect(config.tutoring.states).toEqual(tutoring.states);
  expect(config.tutoring.transitions.fitted.frustrated).toMatchObject({ incorrect: 0, begging: expect.any(Number) });
  const fit = join(mkdtempSync(join(tmpdir(), "own-learner-")), "v0.json");
  writeFileSync(fit, JSON.stringify(rows.filter(({ variant }) => variant === "v0")));
  const { distance } = (await mix({ fit, from: out })).fit;
  expect(distance.v0).toEqual({ shares: 0, transitions: 0, rounds: 0 });
  expect(distance.v1.shares).toBeGreaterThan(0);
});

test("verify draws the states again, and finds the one record of them that was changed", async () => {
  const { states } = rows[0].draws.at(-1);
  states.push(states.pop() === "correct" ? "begging" : "correct");
  writeFileSync(file, rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
  const { disagreements } = await verify({ dir: out, sandbox: "embedded" });
  expect(disagreements.filter(({ id }) => id).map(({ id }) => id)).toEqual([rows[0].id]);
});
