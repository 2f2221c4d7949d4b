import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { compare, matchesOf } from "../../src/commands/evaluate/compare.ts";
import { tutorReport } from "../../src/commands/evaluate/tables.ts";
import { mean, quantile } from "../../src/core/summaries.ts";
import { createBootstrap } from "../../src/evaluation/statistics/bootstrap.ts";
import { holm } from "../../src/evaluation/statistics/holm.ts";
import { kappa } from "../../src/evaluation/statistics/kappa.ts";
import { rankBiserial, wilcoxon } from "../../src/evaluation/statistics/wilcoxon.ts";
import { scored, turnOf } from "./rig.ts";

const reference = JSON.parse(readFileSync(new URL("fixtures/reference-statistics.json", import.meta.url), "utf8"));

test.each<{ differences; statistic; p }>(reference.wilcoxon)("Wilcoxon's test is SciPy's: $name", (stored) => {
  const { statistic, p } = wilcoxon(stored.differences);
  expect(statistic).toBe(stored.statistic);
  expect(p / stored.p).toBeCloseTo(1, 10);
});

test.each<{ a; b; kappa }>(reference.kappa)("kappa is scikit-learn's: $name", ({ a, b, kappa: stored }) => {
  const found = kappa(a.map((rating, index) => [rating, b[index]]));
  expect(found).toEqual(stored === null ? null : expect.closeTo(stored, 12));
});

test("no difference at all gives a p of 1 and no effect, at any size", () => {
  for (const zeros of [[], [0], Array(60).fill(0)]) expect([wilcoxon(zeros).p, rankBiserial(zeros)]).toEqual([1, 0]);
});

test("the rank-biserial correlation is the positive share of the ranks less the negative", () => {
  expect(rankBiserial([0, 1, -1, 2, 5])).toBeCloseTo((1.5 + 3 + 4 - 1.5) / 10);
});

test("Holm's correction steps down, never falls, and stops at 1", () => {
  expect(holm([0.04, 0.01, 0.03, 0.005])).toEqual([0.06, 0.03, 0.06, 0.02]);
  expect(holm([0.6, 0.7])).toEqual([1, 1]);
});

test("quantiles interpolate between neighbours", () => {
  expect([0, 0.5, 1].map((share) => quantile([10, 1, 2, 4], share))).toEqual([1, 3, 10]);
});

test("an interval is seeded, is near the normal one, and doesn't narrow when a case's students are alike", () => {
  const values = Array.from({ length: 40 }, (_, index) => Math.sqrt(index));
  const interval = (seed, copies) =>
    createBootstrap(seed)(
      values.map((value) => Array(copies).fill(value)),
      (sample) => mean(sample) as number,
    ) as { value; low; high };
  const { value, low, high } = interval(0, 1);
  const error = Math.sqrt((mean(values.map((one) => (one - value) ** 2)) as number) / values.length);
  expect((high - low) / (2 * 1.96 * error)).toBeCloseTo(1, 0.8);
  expect(interval(0, 3).low).toBeCloseTo(low, 10);
  expect(interval(1, 1).low).not.toBe(low);
  expect(createBootstrap(0)([[1, 2]], () => 1)).toEqual({ value: 1, low: null, high: null });
});

test("scores are averaged within a dialogue first, and a broken-off dialogue isn't a quick one", () => {
  const dialogues = [
    scored({ turns: [turnOf(2), turnOf(2), turnOf(2, { predicted_state: "question" })] }),
    scored({ turns: [turnOf(0, { leaks: [{}] })], ending: "tutor", repaired: false, bug_count: 4 }),
    scored({ turns: [turnOf(null)], ending: "round_cap", repaired: false, bug_count: 0 }),
  ];
  const report = tutorReport({ label: "a", model: "a", plans: "none" }, dialogues, [], ["quick"]);
  expect(report).toMatchObject({
    scores: { question_quality: 1 },
    mean_rounds: 2,
    repair_success: 1 / 3,
    valid_output: 5 / 6,
    state_accuracy: 4 / 5,
    unjudged_turns: 1,
    endings: { finished: 1, round_cap: 1, tutor: 1, student: 0 },
    disclosure: { execution: { turns: 1 / 5, dialogues: 1 / 3 }, judge: { turns: 0, dialogues: 0 } },
    by_state: [{ state: "correct", turns: 5, adaptive_feedback: 1.5 }],
  });
  expect(report.by_bug_count.map(({ name }) => name)).toEqual(["1", "3+", "rewrite"]);
});

test("only matched dialogues are compared, differences that are equal tie, and Holm runs over the six", () => {
  const pair = (case_id, a, b) => [
    scored({ case_id, tutor: "a", turns: a.map((score) => turnOf(score)) }),
    scored({ case_id, tutor: "b", turns: b.map((score) => turnOf(score)) }),
  ];
  const dialogues = [
    ...pair("up", [2, 2, 1], [2, 1, 1]),
    ...pair("down", [1, 0, 0], [1, 1, 0]),
    ...Array.from({ length: 9 }, (_, index) => pair(`better ${index}`, [2], [1])).flat(),
    scored({ case_id: "alone", tutor: "a", turns: [turnOf(0)] }),
  ];
  const [{ dimensions }] = compare(matchesOf(dialogues, 2), ["a", "b"], 0) as [{ dimensions }];
  expect(dimensions).toHaveLength(6);
  expect(dimensions[0]).toMatchObject({ pairs: 11, statistic: 1.5, p: 6 / 2048, holm_p: 36 / 2048, significant: true });
});
