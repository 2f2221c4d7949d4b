import { expect, test } from "vitest";
import { dialogueTask, planTask } from "../../src/tutoring/tasks.ts";
import { admitted, mixOf, taskContextOf } from "./rig.ts";

async function lessonOn(fields) {
  const kase = await admitted(fields);
  const planning = { case: kase, settings: { range: { min: 3, max: 8 }, attempts: 1 } };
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
