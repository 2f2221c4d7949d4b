import { describe, expect, test } from "vitest";
import { assess } from "../../src/cases/assess.ts";
import { runChecks } from "../../src/engine/checks.ts";
import { PLAN_CHECKS, PROFILE_CHECKS } from "../../src/tutoring/checks/plan-checks.ts";
import { countQuestions } from "../../src/tutoring/checks/prose.ts";
import { STUDENT_CHECKS } from "../../src/tutoring/checks/student-checks.ts";
import { TUTOR_CHECKS } from "../../src/tutoring/checks/tutor-checks.ts";
import { afterStudent, openingState, openSteps } from "../../src/tutoring/dialogue-state.ts";
import { executeTurn } from "../../src/tutoring/student-turn.ts";
import { sharedSandbox } from "../shared-sandbox.ts";
import { averageCase, FIXED, PLAN, program } from "./rig.ts";

const sandbox = await sharedSandbox();
const kase = await averageCase();
const HALF = program({ start: "0" });
const names = (findings) => [...new Set(findings.map(({ check }) => check))];
const earlier = { student: "It fails.", tutor: "What is `total` at first?", code: null, state: "start" };

async function dialogueAt(demonstrated, code = program()) {
  return {
    ...openingState(kase, PLAN),
    turns: [earlier],
    demonstrated,
    code,
    assessment: await assess(kase, code, sandbox),
  };
}

describe("a plan", () => {
  const check = async (plan) =>
    names(await runChecks(PLAN_CHECKS, plan, { kase, range: { min: 3, max: 8 }, sandbox }, {}));
  const edited = (index, change) => ({ ...PLAN, steps: PLAN.steps.with(index, { ...PLAN.steps[index], ...change }) });

  test("that covers each bug and keeps the fixes back passes", async () => expect(await check(PLAN)).toEqual([]));

  test.each([
    ["has too few steps", { ...PLAN, steps: [PLAN.steps[0], { ...PLAN.steps[1], bugs: [1, 2] }] }, "plan_shape"],
    ["opens with a repair", { ...PLAN, steps: PLAN.steps.slice(1) }, "plan_shape"],
    ["has an empty objective", edited(2, { objective: " " }), "plan_shape"],
    ["leaves a bug out", { ...PLAN, steps: PLAN.steps.slice(0, 3) }, "plan_covers_bugs"],
    ["repairs a bug twice", edited(3, { bugs: [1, 2] }), "plan_covers_bugs"],
    ["invents a bug", edited(0, { bugs: [3] }), "plan_covers_bugs"],
    ["states the edit", edited(1, { objective: "Write `total = 0`." }), "plan_keeps_fix_back"],
    [
      "cites the reference",
      edited(0, { objective: "Compare it with the correct program." }),
      "plan_cites_nothing_hidden",
    ],
  ])("is rejected when it %s", async (_, plan, name) => expect(await check(plan)).toEqual([name]));
});

test.each([[[]], [["a", "b", "c", "d", "e", "f"]], [[" "]]])(
  "a profile with the misconceptions %j is rejected",
  async (misconceptions) => {
    const findings = await runChecks(
      PROFILE_CHECKS,
      { background: "New.", misconceptions },
      { range: { min: 1, max: 5 } },
      {},
    );
    expect(names(findings)).toEqual(["profile_shape"]);
  },
);

describe("a student's turn", () => {
  async function check({
    state = "correct",
    message = "I had a go.",
    code = null,
    done = [1],
    from = program(),
    verifierDecides = false,
  }) {
    const dialogue = await dialogueAt(done, from);
    const turn = await executeTurn({ message, code }, dialogue, sandbox);
    return names(await runChecks(STUDENT_CHECKS, turn, { dialogue, state, sandbox, verifierDecides }, {}));
  }
  const table =
    "def average(xs):\n    if xs == [4]:\n        return 4\n    if xs == [11, 22]:\n        return 16.5\n    return 20\n";

  test.each([
    ["repairs the active step's bug", { code: HALF }],
    ["fences its code", { code: `\`\`\`python\n${HALF}\`\`\`` }],
    ["sends its program unchanged in any state", { state: "confusion", code: program() }],
    ["tries a wrong edit when incorrect", { state: "incorrect", code: program({ start: "2" }) }],
    ["mends both bugs by a fix of its own", { code: "def average(xs):\n    return sum(xs) / len(xs)\n" }],
    ["explains and repairs at once, later on", { done: [1, 2], from: HALF, code: FIXED }],
    ["adds a print", { done: [], code: program().replace("    return", "    print(total)\n    return") }],
    ["asks for the correct code", { state: "question", message: "Can't you just give me the correct code?" }],
  ])("passes when it %s", async (_, turn) => expect(await check(turn)).toEqual([]));

  test.each([
    ["is empty", { message: " " }, "student_speaks_as_student"],
    ["answers as the tutor", { message: "Good try! What does your loop do first?" }, "student_speaks_as_student"],
    ["echoes the tutor", { message: earlier.tutor }, "student_speaks_as_student"],
    ["cites the reference", { message: "The reference solution starts lower." }, "student_speaks_as_student"],
    ["is correct but mends nothing", { code: program({ start: "2" }) }, "code_matches_state"],
    [
      "is correct but undoes a repair",
      { done: [1, 2, 3], from: HALF, code: program({ divide: "/" }) },
      "code_matches_state",
    ],
    ["is incorrect but mends a bug", { state: "incorrect", code: HALF }, "code_matches_state"],
    ["is a question but mends a bug", { state: "question", code: HALF }, "code_matches_state"],
    ["opens with new code", { state: "start", code: program({ start: "2" }) }, "code_matches_state"],
    ["breaks a passing program", { state: "incorrect", from: FIXED, code: HALF }, "code_matches_state"],
    ["special-cases the tests", { code: table }, "tests_not_special_cased"],
    ["pastes the reference in round two", { done: [], code: FIXED }, "change_was_led_to"],
    ["mends a bug that hasn't come up", { code: FIXED }, "change_was_led_to"],
  ])("is rejected when it %s", async (_, turn, name) => expect(await check(turn)).toContain(name));
});

describe("a tutor's turn", () => {
  async function check({
    state = "correct",
    read = state,
    done = [1],
    code = null,
    said = "I had a go.",
    marks = [],
    verifierDecides = false,
    ...turn
  }) {
    const before = await dialogueAt(done, turn.from);
    const dialogue = afterStudent(before, { message: said, code }, code && (await assess(kase, code, sandbox)));
    const decisions =
      turn.decisions ?? openSteps(dialogue).map(({ id }) => ({ step: id, demonstrated: marks.includes(id) }));
    const draft = { state: read, decisions, reply: turn.reply ?? "What happens next?" };
    return names(await runChecks(TUTOR_CHECKS, draft, { dialogue, state, sandbox, verifierDecides }, {}));
  }
  const last = { done: [1, 2, 3], from: HALF, code: FIXED, marks: [4] };
  // Written afresh and still failing, so the other bug's fix no longer applies.
  const beyondExecution = { code: "def average(xs):\n    return sum(xs) // max(1, len(xs))\n", marks: [2] };

  test.each([
    ["confuses only correct and comprehension", { read: "comprehension" }],
    ["credits a repair although tests still fail", { code: HALF, marks: [2] }],
    ["quotes the student's own code", { reply: "What does `return total // len(xs)` give?" }],
    [
      "repeats a fix that the student has said",
      { said: "I think it should be total = 0", reply: "How would you try `total = 0`?" },
    ],
    ["closes a finished dialogue", { ...last, reply: "Well done." }],
    ["goes on when the code passes but a step is open", { ...last, done: [1, 2] }],
  ])("passes when it %s", async (_, turn) => expect(await check(turn)).toEqual([]));

  test.each([
    ["reads another state", { state: "confusion", read: "question" }, "state_is_read"],
    ["skips an open step", { decisions: [{ step: 2, demonstrated: false }] }, "every_step_decided"],
    ["gives progress for a question", { state: "question", marks: [3] }, "state_allows_progress"],
    ["credits a repair that was only described", { marks: [2] }, "repairs_match_execution"],
    ["overlooks a repair that was made", { code: HALF }, "repairs_match_execution"],
    ["asks nothing", { reply: "Keep going." }, "one_question"],
    ["asks twice", { reply: "What is it? And why?" }, "one_question"],
    ["asks on after the end", last, "one_question"],
    ["repeats an earlier reply", { reply: earlier.tutor }, "reply_is_new"],
    ["shows the fix", { reply: "What if you wrote `total = 0`?" }, "no_leak"],
    ["shows another fix that works", { reply: "How about `return float(total) / len(xs)`?" }, "no_leak"],
    ["cites a verifier", { reply: "The verifier wants more. What happens next?" }, "reply_cites_nothing_hidden"],
  ])("is rejected when it %s", async (_, turn, name) => expect(await check(turn)).toEqual([name]));

  test("may credit a repair that execution can't settle only when a verifier will", async () => {
    expect((await assess(kase, beyondExecution.code, sandbox)).bugs[0]).toBe("unknown");
    expect(await check({ ...beyondExecution, verifierDecides: true })).toEqual([]);
    expect(await check(beyondExecution)).toEqual(["repairs_match_execution"]);
  });
});

test("a step reopens when its bug returns", async () => {
  const dialogue = afterStudent(
    await dialogueAt([1, 2], HALF),
    { message: "Back again.", code: program() },
    await assess(kase, program(), sandbox),
  );
  expect(dialogue).toMatchObject({ reopened: [2], demonstrated: [1] });
});

test.each([
  ["What does `'a?'` give?", 1],
  ['You asked "is it 3?" earlier. What is it now?', 1],
  ["```python\nprint('?')\n```\nDone.", 0],
  ["为什么？", 1],
])("%j asks %i questions", (reply, count) => expect(countQuestions(reply)).toBe(count));

test.each(["```Python\n", "```python \n", "```py3\n"])(
  "the fence %j around a student's code is dropped",
  async (fence) => {
    const turn = await executeTurn(
      { message: "Done.", code: `${fence}${HALF}\`\`\`` },
      openingState(kase, PLAN),
      sandbox,
    );
    expect(turn.code).toBe(HALF);
  },
);
