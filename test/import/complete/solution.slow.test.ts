import { expect, test } from "vitest";
import { answered } from "../../../src/inputs/complete/examples.ts";
import { solutionTask } from "../../../src/inputs/complete/solution.ts";
import { sharedSandbox } from "../../shared-sandbox.ts";
import { call, workbench } from "./rig.ts";

const problem = "Write `half(n)`: half of an even number, else None. Raise ValueError below 0.\n\n`half(4) -> 2`";
const half = (odd = "None", even = "n // 2") =>
  `def half(n):\n    if n < 0:\n        raise ValueError("below 0")\n    return ${odd} if n % 2 else ${even}\n`;
const attempt = (code: string, numbers = [0, 3, -2]) => ({
  requirements: "",
  code,
  inputs: numbers.map((n) => `half(${n})`),
});

async function solve(attempts: object[]) {
  const { runner, prompts } = await workbench(await sharedSandbox(), { answers: { solution_writer: attempts } });
  return { ...(await runner.settle(solutionTask, "half", { problem, setup: "" })), asked: prompts("solution_writer") };
}

test("attempts that agree give tests, with those that return None or raise, and none that they dispute", async () => {
  const wrong = attempt(half("None", "n"));
  const { value, asked } = await solve([
    wrong,
    attempt(half("None", "n // 2 if n < 99 else 0"), [0, 100]),
    attempt(half()),
  ]);
  expect(asked[1]).toContain("doesn't give what the statement says for `half(4)`");
  expect(value.reference).toBe(half());
  expect(value.tests).toEqual([
    call("half(4)", "2"),
    call("half(0)", "0"),
    call("half(3)", "None"),
    { kind: "statements", input: expect.stringMatching(/half\(-2\)\nexcept ValueError/), expected: "" },
  ]);
  expect(value.agreement).toBe("3 independent attempts agree on 4 of 5 inputs, and with 1 example in the statement");
});

test("attempts that read the statement in different ways are refused, with an input that shows it", async () => {
  const { check, reason } = await solve(["None", "0", "1", "n", "-1"].map((odd) => attempt(half(odd), [3, 5, 7])));
  expect([check, reason]).toEqual(["solutions-agree", expect.stringContaining("`half(3)`")]);
});

test("an accident of the solution's makes no test, and nor does a function that never returns anything", async () => {
  const sandbox = await sharedSandbox();
  const testOf = (input: string, correct_code: string) =>
    answered({ kind: "call", input }, { setup: "", correct_code }, sandbox);
  expect(await testOf("half('a')", half())).toContain("stops with TypeError");
  expect(await testOf("show(1)", "def show(n):\n    print(n)\n")).toBe("the solution returns nothing");
});
