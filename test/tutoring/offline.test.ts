import { expect, test } from "vitest";
import { passes } from "../../src/cases/execution.ts";
import { openingState } from "../../src/tutoring/dialogue-state.ts";
import { offlineStudent } from "../../src/tutoring/offline/student.ts";
import { dialogueTask, planTask } from "../../src/tutoring/tasks.ts";
import { sharedSandbox } from "../shared-sandbox.ts";
import { admitted, mixOf, taskContextOf } from "./rig.ts";

async function lessonOn(fields, { min = 3 } = {}) {
  const kase = await admitted(fields);
  const planning = { case: kase, settings: { range: { min, max: 8 }, attempts: 1 } };
  const plan = (await planTask.run("p", planning, taskContextOf(null))).value.value;
  const profile = { background: "Is new.", misconceptions: ["Believes in luck."] };
  const input = { case: kase, plan, profile, mix: mixOf({ correct: 1 }), settings: { max_rounds: 14, attempts: 1 } };
  const { turns } = (await dialogueTask.run("d", input, taskContextOf(null))).value.value;
  return { objectives: plan.steps.map(({ objective }) => objective), turns };
}

test("a missing guard is looked for at the function's first statement, and is said to be added", async () => {
  const body = "    best = xs[0]\n    for x in xs:\n        best = max(best, x)\n    return best\n";
  const { objectives, turns } = await lessonOn({
    buggy_code: `def top(xs):\n${body}`,
    correct_code: `def top(xs):\n    if not xs:\n        return 0\n${body}`,
    tests: ["assert top([]) == 0", "assert top([1, 2]) == 2"],
  });
  expect(objectives[1]).toContain("line 2 (`best = xs[0]`)");
  expect(turns.at(-1).student).toContain("I added 2 lines after line 1.");
  expect(turns.at(-1).tutor).toContain("Both tests pass now.");
});

test("a result too long to read out is worked by hand, not traced through a loop's leftovers", async () => {
  const { objectives } = await lessonOn({
    buggy_code: "def evens(n):\n    found = []\n    for i in range(n):\n        found.append(i)\n    return found\n",
    correct_code: "def evens(limit):\n    return [*filter(lambda k: not k & 1, range(0, limit, 1))]\n",
    tests: ["assert evens(30) == [*range(0, 30, 2)]"],
  });
  expect(objectives[0]).toMatch(/^Work out by hand what should happen with `evens\(30\)`/);
});

test("a rewrite of a program that doesn't parse starts from the error message", async () => {
  const { objectives } = await lessonOn({
    buggy_code: "function twice(n) {\n  var r := n ++ n;\n}\n",
    correct_code: "def twice(x):\n    return 2 * x\n",
    tests: ["assert twice(2) == 4"],
  });
  expect(objectives[0]).toMatch(/^Read the error message/);
  expect(objectives[2]).toMatch(/^Rework the program/);
});

const area = (body) => `def area(width, height):\n    size = width * height\n    return ${body}\n`;
const areaCase = (body) => ({ buggy_code: area(body), correct_code: area("size"), tests: ["assert area(2, 3) == 6"] });

test("a misspelt name gets two steps, and a slip that has to be traced a third, with a print", async () => {
  expect((await lessonOn(areaCase("sise"), { min: 2 })).objectives).toHaveLength(2);
  const { objectives, turns } = await lessonOn(areaCase("width"), { min: 2 });
  expect(objectives).toHaveLength(3);
  expect(turns[1]).toMatchObject({ code: null, experiment: { source: "area(2, 3)", output: "2\n2" } });
});

test("a wrong turn at a repair step sends an edit, even to a line with no operator, and never one twice", async () => {
  const [kase, sandbox] = [await admitted(areaCase("width")), await sharedSandbox()];
  const plan = { summary: "", steps: [{ id: 1, kind: "repair", objective: "Mend it.", bugs: [1] }] };
  const turns = [];
  for (let round = 0; round < 4; round++) {
    const dialogue = { ...openingState(kase, plan), turns };
    const { message, code } = await offlineStudent({ dialogue, state: "incorrect", sandbox }, [0]);
    expect(await passes(kase, code, sandbox)).toBe(false);
    turns.push({ student: message, code });
  }
  expect(new Set(turns.map(({ code }) => code)).size).toBe(4);
});
