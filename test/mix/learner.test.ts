import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { describeMix } from "../../src/cli/mix-summary.ts";
import { mix } from "../../src/commands/mix/mix.ts";
import { loadConfig, templatesOf } from "../../src/config/load.ts";
import { calibrate } from "../../src/tutoring/mix/calibrate.ts";
import { paceOfSteps } from "../../src/tutoring/mix/pace.ts";
import { advancingShare, predict } from "../../src/tutoring/mix/predict.ts";
import { PAPER_VARIANTS, stallLimit } from "../../src/tutoring/settings.ts";
import { mixOf } from "../../src/tutoring/states.ts";

const sharesOf = (shares) => ({ ...mixOf(() => 0), ...shares });
const limits = { maxRounds: 14, attempts: 4, recover: true };
const states = { frustrated: { description: "Vents.", tutor_action: "Offer a smaller step." } };
const moody = { correct: 0.5, incorrect: 0.3, frustrated: 0.2 };
const tutoringOf = async (tutoring, preset?) => (await loadConfig({ config: { tutoring }, preset })).config.tutoring;

function fileOf(name: string, text: string): string {
  const path = join(mkdtempSync(join(tmpdir(), "learner-")), name);
  writeFileSync(path, text);
  return path;
}

describe("the config", () => {
  test.each([
    [{}, undefined, 3],
    [{ max_stall: null }, undefined, null],
    [{ variants: PAPER_VARIANTS }, undefined, null],
    [{ draw: { receptive: { correct: 1 } } }, undefined, null],
    [{ variants: { a: { correct: 1 } }, max_stall: 2 }, undefined, 2],
    [{}, "paper", null],
    [{ max_stall: 4 }, "paper", 4],
  ])("%j with the preset %s has the stall limit %s", async (tutoring, preset, limit) => {
    expect(stallLimit(await tutoringOf(tutoring, preset))).toBe(limit);
  });

  test.each([
    [{ variants: { moody } }, /variants\.moody\.frustrated.*add it to tutoring\.states/],
    [{ states: { correct: states.frustrated } }, /this name is taken/],
    [{ states: { constructor: states.frustrated } }, /this name is taken|expected record/],
    [{ transitions: { nobody: {} } }, /not under variants/],
    [{ transitions: { receptive: { bored: { correct: 1 } } } }, /"bored" is not a state/],
    [{ transitions: { receptive: { correct: { start: 1 } } } }, /"start" is not a state/],
    [{ transitions: { receptive: { correct: { correct: 0.5 } } } }, /add up to 1/],
  ])("%j is refused", async (tutoring, message) => {
    await expect(tutoringOf(tutoring)).rejects.toThrow(message);
  });

  test("a user's template that doesn't ask for their states is given them", async () => {
    const prompts = join(fileOf("tutor.md", "Be kind.\n\n<!-- user -->\n{{history}}"), "..");
    const { config } = await loadConfig({ prompts, config: { tutoring: { states } } });
    expect(templatesOf(config).tutor).toBe("Be kind.{{states}}\n\n<!-- user -->\n{{history}}");
  });
});

describe("a prediction", () => {
  const half = sharesOf({ correct: 0.5, question: 0.5 });
  const learner = { mix: half, transitions: {}, maxStall: null };

  test("with redraws has the published method's mix, and wastes no round", () => {
    // One step, two draws: A (1/2), or idle then A (1/4). The last quarter is drawn again.
    expect(predict(learner, paceOfSteps(1), { ...limits, maxRounds: 3 })).toMatchObject({
      doomed_rate: 0.25,
      yield: expect.closeTo(1, 9),
      attempts: 1,
      rounds_played: expect.closeTo(7 / 3, 9),
      accepted: { correct: expect.closeTo(0.75, 9) },
    });
  });

  test("with a stall limit of 1 has half an idle turn for each step", () => {
    expect(predict({ ...learner, maxStall: 1 }, paceOfSteps(4), limits).mean_rounds).toBeCloseTo(7, 9);
  });

  test("pays for a lost round once, and not for the turns before it", () => {
    const pace = { ...paceOfSteps(2), survival: { correct: 0.5 } };
    const eager = { ...learner, mix: sharesOf({ correct: 1 }) };
    // Two heads before two tails.
    expect(predict(eager, pace, { ...limits, attempts: 2 })).toMatchObject({ yield: 0.5, rounds_played: 3.5 });
  });
});

describe("calibration", () => {
  const learner = { mix: sharesOf(moody), transitions: { frustrated: sharesOf({ correct: 0.7, incorrect: 0.3 }) } };

  test.each([null, 3])("undoes transitions, the cap and a stall limit of %s", (maxStall) => {
    const { draw } = calibrate({ ...learner, maxStall }, paceOfSteps(5), limits);
    const { accepted } = predict({ ...learner, maxStall, mix: draw }, paceOfSteps(5), limits);
    for (const [state, share] of Object.entries(moody)) expect(accepted[state]).toBeCloseTo(share, 3);
  });

  test("names a stall limit that forces more progress than is asked for", () => {
    const slow = { mix: PAPER_VARIANTS.persistent, transitions: {}, maxStall: 1 };
    expect(calibrate(slow, paceOfSteps(2), limits).reason).toMatch(/max_stall is 1.*set it to null/);
    expect(advancingShare(predict(slow, paceOfSteps(2), limits).accepted)).toBeGreaterThan(0.5);
  });

  test("names transitions that lead to a state which isn't asked for", () => {
    const transitions = { correct: sharesOf({ confusion: 1 }) };
    expect(calibrate({ ...learner, transitions, maxStall: null }, paceOfSteps(3), limits).reason).toMatch(
      /transitions .* confusion, where 0\.0% is asked for/,
    );
  });
});

test("mix says when no dialogue can finish", async () => {
  const transitions = { receptive: { start: { confusion: 1 }, confusion: { confusion: 1 } } };
  const { variants } = await mix({ config: { tutoring: { transitions, max_stall: null } } });
  expect([variants.receptive.infeasible, variants.uncertain.infeasible]).toEqual([
    expect.stringMatching(/^No dialogue can finish/),
    null,
  ]);
  expect(describeMix(await mix({ steps: 6, maxRounds: 6 }))).toContain("A plan of 6 steps needs 7 rounds");
});

describe("mix --fit", () => {
  const labels = ["start", "Off task", "correct", "incorrect", "correct"];
  const ids = Array.from({ length: 10 }, (_, id) => id);
  const turns = labels.flatMap((state) => [{ state }, { role: "tutor" }]);

  test.each([
    ["dialogues.jsonl", ids.map(() => JSON.stringify({ turns })).join("\n")],
    ["turns.csv", ["dialogue,state", ...labels.flatMap((state) => ids.map((id) => `${id},${state}`))].join("\n")],
  ])("writes a config for the learner in %s", async (name, text) => {
    const fit = fileOf(name, text);
    const out = join(fit, "..", "learner.yaml");
    expect((await mix({ fit, out })).fit).toMatchObject({ dialogues: 10, turns: 40, undescribed: ["off_task"] });
    expect((await loadConfig({ config: out })).config.tutoring).toMatchObject({
      max_stall: null,
      variants: { fitted: { correct: 0.5, incorrect: 0.25, off_task: 0.25 } },
      transitions: { fitted: { start: { off_task: 1 }, correct: { incorrect: 1 }, off_task: { correct: 1 } } },
    });
  });

  test.each([
    ['{"states": ["correct"]}\n{"states": ["correct", 7]}', /bad\.jsonl:2: "7" can't name a state/],
    ['{"text": "hello"}', /bad\.jsonl:1: this is neither a dialogue nor a turn/],
    ['{"states": ["start", "confusion"]}', /would never finish/],
  ])("refuses %s", async (text, message) => {
    await expect(mix({ fit: fileOf("bad.jsonl", text) })).rejects.toThrow(message);
  });
});
