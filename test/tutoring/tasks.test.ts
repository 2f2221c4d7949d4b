import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { BUILT_IN_CHECKS } from "../../src/registry.ts";
import { PAPER_VARIANTS, TutoringSettings } from "../../src/tutoring/settings.ts";
import { dialogueTask, planTask, profileTask } from "../../src/tutoring/tasks.ts";
import { planningRecords, tutoringRecords } from "../../src/tutoring/training-records.ts";
import { starter as starterCase } from "../cases/rig.ts";
import { sharedSandbox } from "../shared-sandbox.ts";
import { admitted, averageCase, FIXED, mixOf, PLAN, taskContextOf, templates } from "./rig.ts";

const kase = await averageCase();
const profile = { background: "Is new to the oboe.", misconceptions: ["Believes in luck."] };
const refusal = () => ({ observations: "", findings: ["It is muddled."], verdict: "reject" });
const prepare = (task, context, of = kase, range = { min: task === planTask ? 3 : 1, max: 8 }) =>
  task.run(of.id, { case: of, settings: { range, attempts: 4 } }, context);
const converse = (context, { id = "d", mix = mixOf({ correct: 1 }), rounds = 14, ...input } = {}) =>
  dialogueTask.run(
    id,
    { case: kase, plan: PLAN, profile, mix, settings: { max_rounds: rounds, attempts: 4 }, ...input },
    context,
  );
const callsOf = (context, agent) => context.requests.filter((request) => request.agent === agent);
const promptOf = (request) => request.messages.map(({ content }) => content).join("\n");

describe("each loop stops at its limit, and keeps every draft", () => {
  test("a plan that its verifier refuses", async () => {
    const context = taskContextOf({ plan_verifier: refusal });
    const outcome = await prepare(planTask, context);
    expect(outcome).toMatchObject({ status: "rejected", check: "plan_verifier", reason: "It is muddled." });
    expect(outcome.drafts).toHaveLength(4);
    expect(callsOf(context, "planner").map((request) => promptOf(request).includes("It is muddled."))).toEqual([
      false,
      true,
      true,
      true,
    ]);
  });

  test("a profile that doesn't parse", async () => {
    const outcome = await prepare(profileTask, taskContextOf({ profiler: () => "Sure! {{problem}} $&" }));
    expect(outcome.drafts.map(({ text }) => text)).toEqual(Array(4).fill("Sure! {{problem}} $&"));
  });

  test("a verifier that can't be read accepts nothing", async () => {
    const context = taskContextOf({ plan_verifier: () => "Looks fine" });
    expect(await prepare(planTask, context)).toMatchObject({ status: "rejected", check: "unjudged" });
    expect(callsOf(context, "plan_verifier")).toHaveLength(8);
  });

  test.each(["student", "tutor"])("a %s's turn, and then the dialogue", async (side) => {
    const context = taskContextOf({ [`${side}_verifier`]: refusal });
    const outcome = await converse(context);
    expect(outcome).toMatchObject({ status: "rejected", check: `${side}_verifier` });
    expect(outcome.drafts.map(({ text }) => JSON.parse(text).failed.length)).toEqual([4, 4, 4, 4]);
    expect(new Set(callsOf(context, side).map(({ attempt }) => attempt)).size).toBe(16);
  });

  test("a dialogue that its verifier refuses, which tells the next attempt why and shares its first turn", async () => {
    const context = taskContextOf({ dialogue_verifier: refusal });
    expect((await converse(context)).drafts).toHaveLength(4);
    expect(promptOf(callsOf(context, "tutor").at(-1))).toContain("It is muddled.");
    const openings = callsOf(context, "student").filter(({ attempt }) => attempt.includes("/1/student"));
    expect(new Set(openings.map((request) => request.attempt + promptOf(request))).size).toBe(1);
  });

  test("the round cap, far beyond LangGraph's own limit", async () => {
    const outcome = await converse(taskContextOf({}), { mix: mixOf({ confusion: 1 }), rounds: 30 });
    expect(outcome.check).toBe("round_cap");
    expect(outcome.drafts.map(({ text }) => JSON.parse(text).turns.length)).toEqual([30, 30, 30, 30]);
  });
});

test("a dialogue that finishes in its last round is accepted", async () => {
  expect((await converse(taskContextOf(null), { rounds: 5 })).status).toBe("accepted");
  expect((await converse(taskContextOf(null), { rounds: 4 })).status).toBe("rejected");
});

test("a dialogue goes on when the code passes but a step is still open", async () => {
  const plan = {
    ...PLAN,
    steps: [...PLAN.steps, { id: 5, kind: "conceptual", objective: "Say why it works.", bugs: [] }],
  };
  const { turns } = (await converse(taskContextOf(null), { plan })).value.value;
  expect(turns.slice(-2).map(({ execution, demonstrated }) => [execution?.passed, demonstrated])).toEqual([
    [true, [3, 4]],
    [undefined, [5]],
  ]);
});

test("a dialogue goes on when no step is open but a test still fails", async () => {
  const { turns } = (await converse(taskContextOf(null), { plan: { ...PLAN, steps: PLAN.steps.slice(0, 2) } })).value
    .value;
  expect(turns[2]).toMatchObject({ demonstrated: [2], execution: { passed: false } });
  expect(turns.at(-1).code).toBe(FIXED);
});

test("the tutor is not told the drawn state, and a check's finding is spared the verifier", async () => {
  const context = taskContextOf({ tutor: (_, usual) => ({ ...usual(), state: "irrelevant" }) });
  await converse(context);
  expect(callsOf(context, "tutor_verifier")).toEqual([]);
  expect(callsOf(context, "tutor")[1].messages.at(-1).content).not.toMatch(/(?<!head )\bstart\b/);
});

test("a check that only records rejects nothing, and one that is off doesn't run", async () => {
  const script = { tutor: (_, usual) => ({ ...usual(), reply: "Why? How?" }), student_verifier: refusal };
  const context = taskContextOf(script, { one_question: "record", reply_is_new: "off", student_verifier: "off" });
  const { value, provenance } = (await converse(context)).value;
  expect(value.turns.map(({ recorded }) => recorded.map(({ check }) => check))).toEqual(
    Array(5).fill(["one_question"]),
  );
  expect(provenance.checks).not.toContain("one_question");
  expect(provenance.judges).toEqual(["tutor_verifier", "dialogue_verifier"]);
});

test("the offline cast tutors a rewrite from the student's own lines, and names no judge", async () => {
  const rewrite = await admitted({
    buggy_code: "def unique(items):\n    return items\n",
    correct_code:
      "def unique(items):\n    seen = []\n    for x in items:\n        if x not in seen:\n            seen.append(x)\n    return seen\n",
    tests: ["assert unique([3, 3, 1, 2]) == [3, 1, 2]", "assert unique([5]) == [5]"],
  });
  expect(rewrite.evidence.rewrite).toBe(true);
  const plan = (await prepare(planTask, taskContextOf(null), rewrite)).value.value;
  expect(plan.steps[0].objective).toContain("`return items`");
  const { value, provenance } = (
    await converse(taskContextOf(null), { case: rewrite, plan, mix: PAPER_VARIANTS.receptive })
  ).value;
  expect(value.turns.at(-1).execution.passed).toBe(true);
  expect(provenance.judges).toEqual([]);
});

describe("training records", async () => {
  const leaky = (request, usual) =>
    request.attempt === "1/1/tutor/1" ? { ...usual(), reply: "Why not `total = 0`?" } : undefined;
  const script = {
    tutor(request, usual) {
      if (request.attempt === "1/2/tutor/1") return "not JSON";
      return leaky(request, usual) ?? { ...usual(), state: usual().state.replace("correct", "comprehension") };
    },
  };
  const { value, provenance } = (await converse(taskContextOf(script))).value;
  const dialogue = { id: "d", plan: PLAN, profile, turns: value.turns, provenance };
  const rules = { templates, checks: BUILT_IN_CHECKS, settings: TutoringSettings.parse({}) };
  const { sft, preference } = tutoringRecords(kase, dialogue, rules);

  test("teach the drawn state, while the dialogue keeps the one that was read", () => {
    expect(value.turns[1].predicted_state).toBe("comprehension");
    expect(JSON.parse(sft[1].completion[0].content)).toEqual({
      state: "correct",
      decisions: [1, 2, 3, 4].map((step) => ({ step, demonstrated: step === 1 })),
      reply: value.turns[1].tutor,
    });
    for (const { segments, completion } of sft)
      expect(segments.map(({ text }) => text).join("")).toBe(completion[0].content);
  });

  test("hold nothing that a deployed tutor lacks, nor the turns to come", () => {
    const prompt = promptOf({ messages: sft[1].prompt });
    for (const hidden of ["total = 0", "total / len", kase.bugs[0], "oboe", "rejected", value.turns[1].tutor])
      expect(prompt).not.toContain(hidden);
    expect(prompt).toContain(value.turns[1].student);
  });

  test("of a plan come twice, with the correct program and without the bug descriptions", () => {
    const prompts = planningRecords(kase, dialogue, rules).map(({ prompt }) => promptOf({ messages: prompt }));
    expect(prompts.map((prompt) => [prompt.includes(FIXED), prompt.includes(kase.bugs[0])])).toEqual([
      [true, false],
      [true, false],
    ]);
  });

  test("pair a turn with a draft rejected for its content, and not with one that didn't parse", () => {
    expect(preference).toHaveLength(1);
    expect(preference[0]).toMatchObject({ prompt: sft[0].prompt, chosen: sft[0].completion });
    expect(JSON.parse(preference[0].rejected[0].content).reply).toBe("Why not `total = 0`?");
  });
});

const modelWritten = parse(readFileSync(new URL("fixtures/model-written-answers.yaml", import.meta.url), "utf8"));

test.each(modelWritten)(
  "no check refuses a strong model's answers on $case",
  async ({ case: id, variant, answers }) => {
    const left = [...answers];
    const next = ({ agent }) => {
      const index = left.findIndex((entry) => agent in entry);
      if (index < 0) throw new Error(`The ${agent} was asked once more than expected.`);
      return left.splice(index, 1)[0][agent];
    };
    const context = taskContextOf(Object.fromEntries(answers.map((entry) => [Object.keys(entry)[0], next])));
    const starter = await starterCase(id, await sharedSandbox());
    const plan = (await prepare(planTask, context, starter)).value;
    const learner = (await prepare(profileTask, context, starter)).value;
    const input = {
      id: `${id}/${variant}`,
      case: starter,
      plan: plan.value,
      profile: learner.value,
      mix: PAPER_VARIANTS[variant],
    };
    const { value, rejected } = (await converse(context, input)).value;
    expect([plan.rejected, rejected, left]).toEqual([[], [], []]);
    expect(value.turns.flatMap((turn) => [...turn.rejected_student, ...turn.rejected_tutor])).toEqual([]);
    expect(value.turns.at(-1).execution.passed).toBe(true);
  },
);

test.each([
  ["on", true],
  ["record", false],
])("with the verifiers %s, whether a change that execution can't settle is let in is %s", async (mode, isLetIn) => {
  const afresh = {
    message: "I went through it. I wrote it again.",
    code: "def average(xs):\n    return sum(xs) // max(1, len(xs))\n",
  };
  const script = { student: (request) => (request.attempt === "1/3/student/1" ? afresh : undefined) };
  const context = taskContextOf(script, { student_verifier: mode });
  await converse(context, { rounds: 3 });
  expect(callsOf(context, "student_verifier").some(({ attempt }) => attempt.startsWith("1/3/student/1/"))).toBe(
    isLetIn,
  );
});
