import { testSuiteOf } from "../../cases/admit.ts";
import type { Case } from "../../cases/case.ts";
import { workspaceOf } from "../../cases/execution.ts";
import { definedName, outline } from "../../python/outline.ts";
import { readProgram } from "../../python/program.ts";
import type { Sandbox, Test, TestResult } from "../../sandbox/sandbox.ts";
import type { Workspace } from "../../sandbox/workspace.ts";

/** A correct program, with the code that runs before it. */
export type CorrectProgram = Workspace & Pick<Case, "correct_code"> & Partial<Pick<Case, "problem">>;

/** The tests that one example may mean, the likeliest first. A call with no `expected` states no value. */
export type StatedExample = Test[];

/** `setup` gains the node classes and their builders, where the program needs them and has none. */
export async function examplesIn(
  statement: string,
  code: string,
  ownSetup: string,
  sandbox: Sandbox,
): Promise<{ examples: StatedExample[]; setup: string }> {
  const found = await sandbox.analyze<{ examples: StatedExample[]; setup: string }>("examples", { statement, code });
  const isNew =
    found.setup !== "" &&
    !outline(found.setup)
      .map(definedName)
      .every((name) => ownSetup.includes(name));
  // The user's own classes come last, so that they win.
  return { examples: found.examples, setup: isNew ? `${found.setup}\n${ownSetup}`.trimEnd() : ownSetup };
}

export function readsInput(code: string): boolean {
  return readProgram(code).lines.some(({ key }) => /\binput \(|\bstdin\b|\bopen \( 0 \)/.test(key));
}

export async function holds(test: Test, solution: CorrectProgram, sandbox: Sandbox): Promise<boolean> {
  return (await testSuiteOf({ ...solution, tests: [test] }, sandbox)).suite.tests.length > 0;
}

/** Well within what admission allows the correct program. */
const STEPS = 200_000;

/** The solution's prompts are no part of the answer: a student may word them otherwise. */
const UNPROMPTED_INPUT = "input = (lambda read: lambda prompt='': read())(input)";

/** Otherwise its None is no answer, and every program would give it. */
const returnsValues = (code: string): boolean =>
  readProgram(code).lines.some(({ key }) => /\breturn (?!None$)/.test(key));

/** An error is part of the task if the solution raises it itself, or the statement names it. Any other is an accident. */
function raisingTest(
  call: string,
  { message, line }: TestResult,
  { correct_code, problem = "" }: CorrectProgram,
): Test | null {
  const error = /^\w+/.exec(message)?.[0];
  const isRaised = new RegExp(`\\braise ${error}\\b`).test(correct_code.split("\n")[line - 1] ?? "");
  if (!error || !(isRaised || problem.includes(error))) return null;
  const input = `try:\n    ${call}\nexcept ${error}:\n    pass\nelse:\n    assert False, '${error} was not raised'`;
  return { kind: "statements", input, expected: "" };
}

/** The test whose expected value is what the correct program gives, or a clause that says why there is none. */
export async function answered(
  { kind, input }: Pick<Test, "kind" | "input">,
  solution: CorrectProgram,
  sandbox: Sandbox,
): Promise<Test | string> {
  const probe = { kind, input, expected: kind === "call" ? "None" : "" };
  const [setup, code] = [`${solution.setup}\n${kind === "stdio" ? UNPROMPTED_INPUT : ""}`, solution.correct_code];
  const [result] = await sandbox.run({ code, ...workspaceOf(solution), setup, tests: [probe], stepLimits: [STEPS] });
  if (result?.verdict === "pass") {
    if (kind !== "call") return "the solution prints nothing";
    return returnsValues(code) && result.printed === "" ? probe : "the solution returns nothing";
  }
  const raising = kind === "call" && result?.verdict === "error" && raisingTest(input, result, solution);
  if (raising && (await holds(raising, solution, sandbox))) return raising;
  if (result?.verdict !== "wrong") return `the solution stops with ${result?.message || result?.verdict}`;
  const test = { ...probe, expected: kind === "stdio" ? `${result.actual.trimEnd()}\n` : result.actual };
  return (await holds(test, solution, sandbox)) ? test : "the solution's result is too long, or isn't a plain value";
}

export const statesValue = ({ kind, expected }: Test): boolean => kind !== "call" || expected !== "";

/** The first reading that the correct program bears out. A stated value that it contradicts makes no test. */
export async function confirmed(
  example: StatedExample,
  solution: CorrectProgram,
  sandbox: Sandbox,
): Promise<Test | undefined> {
  for (const reading of example) {
    if (statesValue(reading)) {
      if (await holds(reading, solution, sandbox)) return reading;
    } else {
      const test = await answered(reading, solution, sandbox);
      if (typeof test !== "string") return test;
    }
  }
  return undefined;
}

/** With no correct program to ask, an example stands only if it states its value and needs no nodes built. */
export function asStated([likeliest]: StatedExample, setup: string): Test | undefined {
  const needsNodes = outline(setup).some((statement) => likeliest?.input.includes(`${definedName(statement)}([`));
  return likeliest && statesValue(likeliest) && !needsNodes ? likeliest : undefined;
}
