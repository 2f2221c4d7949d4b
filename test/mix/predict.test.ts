import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { describeMix } from "../../src/cli/mix-summary.ts";
import { mix } from "../../src/commands/mix/mix.ts";
import { loadConfig } from "../../src/config/load.ts";
import { createCatchCounter } from "../../src/corpus/report/catches.ts";
import { wilsonInterval } from "../../src/corpus/report/wilson.ts";
import { BUILT_IN_CHECKS } from "../../src/registry.ts";
import { calibrate } from "../../src/tutoring/mix/calibrate.ts";
import { paceOfSteps } from "../../src/tutoring/mix/pace.ts";
import { advancingShare, predict } from "../../src/tutoring/mix/predict.ts";
import { PAPER_VARIANTS } from "../../src/tutoring/settings.ts";
import { DrawnState, mixOf } from "../../src/tutoring/states.ts";

const limits = { maxRounds: 14, attempts: 4, recover: false };
const plain = (mix) => ({ mix, transitions: {}, maxStall: null });

test("with five steps, 35% of a persistent learner's attempts finish, and they hold 47% advancing turns", async () => {
  const { finish_rate, accepted, requested } = (await mix({ steps: 5, preset: "paper" })).variants.persistent;
  // P(Binomial(13, 0.3) >= 5).
  expect(finish_rate).toBeCloseTo(0.345686, 5);
  expect(advancingShare(accepted)).toBeCloseTo(0.47, 2);
  expect(requested).toEqual(PAPER_VARIANTS.persistent);
});

test("a small case comes out as it does by hand", () => {
  // One step, two draws: A (1/2), or idle then A (1/4). Two attempts.
  const half = mixOf((state) => (state === "correct" || state === "question" ? 0.5 : 0));
  expect(predict(plain(half), paceOfSteps(1), { maxRounds: 3, attempts: 2, recover: false })).toMatchObject({
    finish_rate: 0.75,
    yield: 15 / 16,
    mean_rounds: expect.closeTo(7 / 3, 9),
    calls: 1.25 * (2.5 * 4 + 0.75),
    accepted: { correct: 0.75, question: 0.25, incorrect: 0 },
  });
});

test("a plan longer than the cap gives nothing, and no NaN", () => {
  expect(predict(plain(PAPER_VARIANTS.receptive), paceOfSteps(14), limits)).toMatchObject({
    yield: 0,
    mean_rounds: 0,
    accepted: mixOf(() => 0),
  });
});

test("whatever is calibrated gives the requested mix, even where rounds are lost unevenly", () => {
  const weights = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 6, maxLength: 6 });
  const property = fc.property(weights, fc.integer({ min: 1, max: 6 }), (six, steps) => {
    const requested = mixOf((state) => six[DrawnState.options.indexOf(state)] / six.reduce((a, b) => a + b));
    const pace = paceOfSteps(steps);
    pace.survival.irrelevant = 0.7;
    const { draw, least_round_cap } = calibrate(plain(requested), pace, limits);
    expect(draw !== null).toBe(least_round_cap <= limits.maxRounds);
    for (const state of draw ? DrawnState.options : [])
      expect(predict(plain(draw), pace, limits).accepted[state]).toBeCloseTo(requested[state], 3);
  });
  fc.assert(property, { seed: 1, numRuns: 12 });
});

test("a mix that the cap rules out is refused, with the cap that would do", () => {
  // However rarely they are drawn, k advancing turns are more than (k + 1) / cap of a finished dialogue, on average.
  expect(calibrate(plain(PAPER_VARIANTS.persistent), paceOfSteps(5), limits)).toMatchObject({
    feasible: false,
    least_round_cap: 21,
  });
});

test("a learner who always advances needs no calibration", () => {
  const eager = mixOf((state) => (state === "correct" ? 1 : 0));
  expect(calibrate(plain(eager), paceOfSteps(3), limits)).toMatchObject({ draw: eager, least_round_cap: 4 });
});

test("the written config keeps the user's own, and generate reads it", async () => {
  const config = join(mkdtempSync(join(tmpdir(), "mix-")), "mine.yaml");
  writeFileSync(config, "# Mine\nseed: 7\ntutoring:\n  variants:\n    slow: {correct: 0.4, confusion: 0.6}\n");
  const { variants } = await mix({ config, steps: 3, calibrate: true, out: config });
  const { seed, tutoring } = (await loadConfig({ config })).config;
  expect([seed, readFileSync(config, "utf8").startsWith("# Mine")]).toEqual([7, true]);
  expect(tutoring.draw.slow.correct).toBeCloseTo(variants.slow.drawn.correct, 3);
  expect((await mix({ config, steps: 3 })).variants.slow.accepted.correct).toBeCloseTo(0.4, 3);
});

test("a written config that leaves variants uncalibrated is said to", async () => {
  const out = join(mkdtempSync(join(tmpdir(), "mix-")), "out.yaml");
  const summary = describeMix(await mix({ steps: 5, preset: "paper", maxRounds: 18, calibrate: true, out }));
  expect(summary).toMatch(/It doesn't calibrate persistent: run this again with a higher --max-rounds\.$/);
});

test("the paper preset turns our checks off, but not its verifiers or what the user has stated", async () => {
  const { checks, reasoning } = (await loadConfig({ preset: "paper", config: { checks: { no_leak: "record" } } }))
    .config;
  expect(checks).toMatchObject({ no_leak: "record", repairs_match_execution: "off" });
  expect([checks.tutor_verifier, checks.plan_shape, reasoning.depth]).toEqual([undefined, undefined, "counted"]);
});

test("a check is credited alone only with drafts in which nothing else found a fault", () => {
  const found = (...checks) => checks.map((check) => ({ check, message: "" }));
  const counter = createCatchCounter(BUILT_IN_CHECKS);
  counter.drafts([
    { text: "", findings: found("a", "a") },
    { text: "", findings: found("a", "b") },
  ]);
  counter.recorded(found("b"));
  expect(counter.counts()).toEqual([
    { check: "a", caught: 2, alone: 1, let_through: 0 },
    { check: "b", caught: 2, alone: 1, let_through: 1 },
  ]);
});

test("the interval of 81 in 263 is Wilson's", () => {
  expect(wilsonInterval(81, 263)).toEqual([expect.closeTo(0.2553, 4), expect.closeTo(0.3662, 4)]);
});

test("a config that is written to another folder still names the same adapter", async () => {
  const config = join(mkdtempSync(join(tmpdir(), "mix-")), "mine.yaml");
  const out = join(mkdtempSync(join(tmpdir(), "mix-")), "out.yaml");
  writeFileSync(config, "evaluation:\n  tutors:\n    mine: {model: m, adapter: lora}\n");
  await mix({ config, out });
  expect((await loadConfig({ config: out })).config.evaluation.tutors.mine.adapter).toBe(join(config, "..", "lora"));
});
