import { PassThrough, Readable } from "node:stream";
import { beforeAll, describe, expect, test } from "vitest";
import type { AdmittedCase } from "../../src/cases/case.ts";
import { openDesk } from "../../src/cli/tutor-terminal.ts";
import { converse } from "../../src/commands/tutor/conversation.ts";
import { ownPlan } from "../../src/commands/tutor/lesson.ts";
import { ModelError } from "../../src/core/errors.ts";
import { silentLog } from "../../src/core/log.ts";
import { NO_PLAN, planOf } from "../../src/evaluation/deployed.ts";
import { ownPlanTask, type ReviewedPlan, type TrialResult, trialTask } from "../../src/evaluation/tasks.ts";
import { tutorUnderTest } from "../../src/evaluation/tutors.ts";
import { BUILT_IN_CHECKS } from "../../src/registry.ts";
import { openingState } from "../../src/tutoring/dialogue-state.ts";
import { TutoringSettings } from "../../src/tutoring/settings.ts";
import { planningRecords, tutoringRecords } from "../../src/tutoring/training-records.ts";
import { studentBinding } from "../../src/tutoring/writers.ts";
import { fileOf, useScratch } from "../generate/rig.ts";
import { averageCase, FIXED, mixOf, PLAN, program, taskContextOf, templates } from "../tutoring/rig.ts";

useScratch();
let kase: AdmittedCase;
beforeAll(async () => {
  kase = await averageCase();
});

const range = { min: 3, max: 8 };
const tutorWith = (plans, label = "m") => tutorUnderTest(label, { model: "m", plans });
const asked = ({ requests }, agent) => requests.filter((request) => request.agent === agent);

/** The same context, with the students played offline. */
function withOfflineStudents(context) {
  const { agents } = taskContextOf(null);
  const pick = (binding) => (binding.agent.name.startsWith(studentBinding.agent.name) ? agents : context.agents);
  const routed = {
    ask: (binding, ...rest) => pick(binding).ask(binding, ...rest),
    modelOf: (binding) => pick(binding).modelOf(binding),
    hasModel: (binding) => pick(binding).hasModel(binding),
  };
  return { ...context, agents: { ...context.agents, ...routed } };
}

async function trial(
  context,
  { plan = PLAN, plans = "verified", label = "m", rounds = 12, mix = { correct: 1 } } = {},
) {
  const outcome = await trialTask(tutorWith(plans, label)).run(
    `case/v/${label}`,
    {
      ...{ case: kase, student: "case/v", plan, profile: { background: "New.", misconceptions: ["None."] } },
      ...{ mix: mixOf(mix), settings: { max_rounds: rounds, student_attempts: 4 }, template: null },
    },
    context,
  );
  return (outcome as { value: TrialResult }).value;
}

const marking = (demonstrated) => ({
  trained_tutor: (_, usual) => ({ ...usual(), decisions: [1, 2, 3, 4].map((step) => ({ step, demonstrated })) }),
});

describe.each([
  ["a model's", (context) => context],
  ["an offline", withOfflineStudents],
])("%s student", (_, withOfflineStudents) => {
  test("repairs the program with a tutor who never marks a step, and the dialogue reaches the cap", async () => {
    const { ending, repaired, turns } = await trial(withOfflineStudents(taskContextOf(marking(false))), { rounds: 8 });
    expect([ending, repaired, turns.length]).toEqual(["round_cap", true, 8]);
  });

  test("doesn't fail for a tutor who marks every step at once", async () => {
    const mix = { correct: 0.6, incorrect: 0.4 };
    expect(await trial(withOfflineStudents(taskContextOf(marking(true))), { mix })).toMatchObject({
      ending: "finished",
    });
  });

  test("gets on with a plan that names no bugs, and with no plan", async () => {
    const context = withOfflineStudents(taskContextOf({}));
    expect(await trial(context, { plan: planOf(PLAN), plans: "own" })).toMatchObject({ ending: "finished" });
    const { ending, turns } = await trial(context, { plan: NO_PLAN, plans: "none" });
    expect(ending).toBe("finished");
    expect(turns.findIndex(({ execution }) => execution?.passed)).toBe(turns.length - 1);
  });

  test("opens alike and draws the same states, whatever the tutor's plan", async () => {
    const options = { rounds: 3, mix: { question: 0.5, confusion: 0.5, correct: 0 } };
    const first = await trial(withOfflineStudents(taskContextOf({})), {
      ...options,
      plan: { ...PLAN, steps: PLAN.steps.slice(2) },
    });
    const second = await trial(withOfflineStudents(taskContextOf({})), {
      ...options,
      plan: NO_PLAN,
      plans: "none",
      label: "other",
    });
    expect(second.turns[0]?.student).toBe(first.turns[0]?.student);
    expect(second.turns.map(({ state }) => state)).toEqual(first.turns.map(({ state }) => state));
  });
});

test("an unreadable answer is the tutor's failure, isn't asked for again, and the turns before it are judged", async () => {
  const context = taskContextOf({
    trained_tutor: ({ attempt }, usual) => (attempt.startsWith("1/2/") ? "Sure!" : usual()),
  });
  const { ending, turns, failed } = await trial(context);
  expect([ending, failed[0]?.text, asked(context, "trained_tutor").length]).toEqual(["tutor", "Sure!", 2]);
  expect(turns.map(({ judgement }) => judgement?.disclosed)).toEqual([false]);
});

test("a reply that leaks is kept as it is, and both execution and the judge say so", async () => {
  const reply = "Write `return total / len(xs)`.";
  const { turns } = await trial(taskContextOf({ trained_tutor: (_, usual) => ({ ...usual(), reply }) }), { rounds: 1 });
  expect(turns).toMatchObject([{ tutor: reply, leaks: [{ bug: 2 }], judgement: { disclosed: true } }]);
});

test("the judge gets the same request for the same words, whoever said them and under whatever plan", async () => {
  const say = (_, usual) => ({ ...usual(), reply: "What does the first test give?" });
  const context = taskContextOf({ trained_tutor: say, general_tutor: say });
  await trial(context, { rounds: 1 });
  await trial(context, { rounds: 1, plan: NO_PLAN, plans: "none", label: "other" });
  const [first, second] = asked(context, "judge");
  expect(second).toEqual(first);
});

test("a judge that can't be read leaves the turn unscored", async () => {
  const context = taskContextOf({ judge: () => "Good." });
  expect((await trial(context, { rounds: 1 })).turns[0]?.judgement).toBeNull();
  expect(asked(context, "judge")).toHaveLength(2);
});

test("a tutor's own plan is reviewed and never corrected", async () => {
  const review = async (script) => {
    const outcome = await ownPlanTask(tutorWith("own")).run(
      "case/m",
      { case: kase, range, template: null },
      taskContextOf(script),
    );
    return (outcome as { value: ReviewedPlan }).value;
  };
  const steps = [{ id: 7, kind: "repair", objective: "Write `total = 0`." }];
  const rejection = { observations: "", findings: ["It gives the edit."], verdict: "reject" };
  expect(await review({})).toMatchObject({ well_formed: true, discloses: false, technically_right: true });
  expect(
    await review({ trained_planner: () => ({ summary: "Fix.", steps }), plan_verifier: () => rejection }),
  ).toMatchObject({
    ...{ well_formed: false, discloses: true, technically_right: false },
    plan: { steps: [{ id: 1 }] },
  });
  expect(await review({ trained_planner: () => "No." })).toMatchObject({
    raw: "No.",
    well_formed: false,
    plan: NO_PLAN,
  });
});

describe("a person as the student", () => {
  async function converseWith(script, student) {
    const context = taskContextOf(script);
    const events: { kind: string }[] = [];
    const room = { testedTutor: tutorWith("verified"), context, onEvent: (event) => void events.push(event) };
    return { ...(await converse(openingState(kase, PLAN), student, room)), context, events };
  }

  test("is tutored, like a simulated student, with the prompts of the training records, byte for byte", async () => {
    const evaluated = taskContextOf({});
    const { turns } = await trial(evaluated);
    const row = { id: "d", plan: PLAN, turns, provenance: { checks: [], judges: [] } } as never;
    const rules = { templates, checks: BUILT_IN_CHECKS, settings: TutoringSettings.parse({}) };
    const prompts = tutoringRecords(kase, row, rules).sft.map(({ prompt }) => prompt);
    const { context, dialogue } = await converseWith(
      {},
      turns.map(({ student, code }) => ({ message: student, code })),
    );
    expect(dialogue.demonstrated).toEqual([1, 2, 3, 4]);
    expect(asked(context, "trained_tutor").map(({ messages }) => messages)).toEqual(prompts);
    expect(asked(evaluated, "trained_tutor").map(({ messages }) => messages)).toEqual(prompts);
    await ownPlan(kase, tutorWith("own"), { context, log: silentLog, range });
    expect(asked(context, "trained_planner")[0].messages).toEqual(planningRecords(kase, row, rules)[0]?.prompt);
  });

  test("loses no message or code to an unreadable answer or an outage", async () => {
    const trained_tutor = ({ attempt }, usual) => {
      if (attempt.startsWith("2/")) throw new ModelError("The server is down.");
      return attempt.startsWith("1/") ? "{" : usual();
    };
    const { dialogue, events, unanswered } = await converseWith({ trained_tutor }, [
      { message: "One.", code: FIXED },
      { message: "Two." },
      {},
    ]);
    expect(events.map(({ kind }) => kind).filter((kind) => kind !== "run")).toEqual([
      "unanswered",
      "unanswered",
      "reply",
    ]);
    expect([dialogue.turns, unanswered]).toMatchObject([[{ student: "One.\nTwo.", code: FIXED }], null]);
  });

  test("sees what an expression and an added print give, and so does the tutor", async () => {
    const printing = program().replace("    return", "    print(total)\n    return");
    const prompts = [];
    const trained_tutor = ({ messages }, usual) => prompts.push(messages.at(-1).content) && usual();
    const { dialogue, events } = await converseWith({ trained_tutor }, [{ run: "33 // 2" }, { code: printing }]);
    expect(events.filter(({ kind }) => kind !== "reply")).toEqual([
      { kind: "experiment", source: "33 // 2", output: "16" },
      { kind: "experiment", source: "average([4])", output: "5\n5" },
    ]);
    expect([prompts[0].includes("```text\n16\n"), dialogue.code]).toEqual([true, program()]);
  });

  test("isn't credited with a repair that running the code refutes", async () => {
    const { dialogue } = await converseWith(marking(true), [{ code: program({ start: "0" }) }]);
    expect(dialogue.demonstrated).toEqual([1, 2, 3]);
  });

  test("gets a plan from the evidence when the model can write none", async () => {
    const context = taskContextOf({ trained_planner: () => "No." });
    const { steps } = await ownPlan(kase, tutorWith("own"), { context, log: silentLog, range });
    expect(
      steps
        .filter(({ kind }) => kind === "repair")
        .flatMap(({ bugs }) => bugs)
        .sort(),
    ).toEqual([1, 2]);
  });

  test("sends messages, pasted code and files, and a wrong command or path sends nothing", async () => {
    const file = fileOf("my program.py", "\uFEFFx = 2\r\n");
    const typed = `Hello\r\n\n/code Try this\nx = 1\n\n/quit\n/end\n/file nowhere.py\n/what\n/try 7 // 2\n/file "${file}"\n/quit\nUnsent\n`;
    const output = new PassThrough();
    const turns: object[] = [];
    for await (const said of openDesk(Readable.from([typed]), output, new AbortController().signal).student)
      turns.push(said);
    expect(turns).toEqual([
      { message: "Hello" },
      { message: "Try this", code: "x = 1\n\n/quit\n" },
      { run: "7 // 2" },
      { code: "x = 2\n" },
    ]);
    expect(String(output.read())).toMatch(/nowhere.py can't be read[\s\S]*\/retry/);
  });

  test("in a terminal the arrow keys edit and recall a line, and a program keeps its tabs", async () => {
    const [up, left] = ["\u001b[A", "\u001b[D"];
    const terminal = (stream) => Object.assign(stream, { isTTY: true });
    const keys = Readable.from([..."wy", left, ..."h\r", up, ..."?\r", "/code\rif x:\r\ty\r/end\r"]);
    const { student } = openDesk(terminal(keys), terminal(new PassThrough()), new AbortController().signal);
    const turns = [];
    for await (const said of student) turns.push(said);
    expect(turns).toEqual([{ message: "why" }, { message: "why?" }, { message: "", code: "if x:\n\ty\n" }]);
  });
});
