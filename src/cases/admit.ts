import { plural, shorten } from "../core/text.ts";
import type { Task } from "../engine/task.ts";
import { rejectedFor } from "../engine/task.ts";
import type { Sandbox, Test, TestResult } from "../sandbox/sandbox.ts";
import type { Workspace } from "../sandbox/workspace.ts";
import { findBugs } from "./bugs.ts";
import type { AdmittedCase, Case, Evidence } from "./case.ts";
import { isPass, runProgram, type TestSuite, workspaceOf } from "./execution.ts";
import { tooDifferent } from "./size-limit.ts";

/** Buggy programs that finish were measured at under four times the reference's steps. */
const STEP_FACTOR = 10;
const LEAST_STEPS = 100_000;
const MOST_REFERENCE_STEPS = 1_000_000;
const USUAL_REMEDY = "Fix the test or the code.";

export type Admission = { admitted: AdmittedCase } | { check: string; reason: string };

function whySetAside(test: Test, number: number, { verdict, actual, message, line }: TestResult): string {
  if (verdict === "timeout") return `the correct code needs over a million steps, or too long, for test ${number}`;
  if (verdict === "syntax" && line > 0) return `the correct code doesn't parse (line ${line}, ${message})`;
  const show = (text: string): string => shorten(test.kind === "stdio" ? JSON.stringify(text) : text, 120);
  const compared = verdict === "wrong" && test.kind !== "statements";
  const detail = compared ? `expected ${show(test.expected)}, got ${show(actual)}` : shorten(message, 200) || verdict;
  return `the correct code fails test ${number} (${detail})`;
}

/** Names the two slips that make a sound program fail every test. */
async function remedyFor(kase: Case, sandbox: Sandbox): Promise<string> {
  const swapped = await testSuiteOf({ ...kase, correct_code: kase.buggy_code }, sandbox);
  if (swapped.set_aside.length === 0) return "The buggy code passes every test, so the two may be swapped.";
  if (kase.tests.every(({ kind }) => kind === "stdio") && !/\b(print|stdout)\b/.test(kase.setup + kase.correct_code)) {
    return 'The tests compare what is printed, and it prints nothing. Test a function with {"call": ..., "expected": ...}.';
  }
  return USUAL_REMEDY;
}

function refusal(setAside: Evidence["set_aside"], remedy = USUAL_REMEDY): Admission {
  const reasons = [...new Set(setAside.map(({ reason }) => reason))];
  if (reasons.length === 0) {
    return { check: "buggy-code-fails", reason: "the buggy code passes every test. Add a test that shows its bug." };
  }
  const more = reasons.length > 3 ? `; ${plural(reasons.length - 3, "more test")} too` : "";
  return {
    check: "correct-code-passes",
    reason: `${reasons.slice(0, 3).join("; ")}${more}. ${remedy}`,
  };
}

/** The tests that the correct program passes, with the steps that each may take, and the others with the reason. */
export async function testSuiteOf(
  kase: Workspace & Pick<Case, "tests" | "correct_code">,
  sandbox: Sandbox,
): Promise<{ suite: TestSuite; set_aside: Evidence["set_aside"] }> {
  const ceiling = { step_limits: kase.tests.map(() => MOST_REFERENCE_STEPS) };
  const reference = await runProgram({ ...kase, evidence: ceiling }, kase.correct_code, sandbox);
  const runs = kase.tests.map((test, index) => ({ test, index, result: reference.results[index] as TestResult }));
  const usable = runs.filter(({ result }) => isPass(result));
  const set_aside = runs
    .filter(({ result }) => !isPass(result))
    .map(({ test, index, result }) => ({ test, reason: whySetAside(test, index + 1, result) }));
  const step_limits = usable.map(({ result }) => Math.max(LEAST_STEPS, STEP_FACTOR * result.steps));
  return {
    suite: { ...workspaceOf(kase), tests: usable.map(({ test }) => test), evidence: { step_limits } },
    set_aside,
  };
}

/** Runs both programs, and finds the separate bugs. Only the code, the workspace and the tests decide the result. */
export async function admitCase(kase: Case, sandbox: Sandbox): Promise<Admission> {
  if (kase.tests.length === 0) return { check: "has-tests", reason: "it has no tests. Add one that shows its bug." };
  const { suite, set_aside } = await testSuiteOf(kase, sandbox);
  if (suite.tests.length === 0) return refusal(set_aside, await remedyFor(kase, sandbox));

  const examined = { ...kase, ...suite };
  const failure = await runProgram(examined, kase.buggy_code, sandbox);
  if (failure.passed) return refusal(set_aside);
  const bugs = await findBugs(examined, sandbox);
  const evidence = { failure, rewrite: !bugs, bugs: bugs ?? [], ...suite.evidence, set_aside };
  return { admitted: { ...examined, evidence } };
}

export const admitTask: Task<{ case: Case }, AdmittedCase> = {
  kind: "evidence",
  version: 2,
  runsPrograms: true,
  bindings: [],
  async run(_id, input, context) {
    const oversized = tooDifferent(input.case.buggy_code, input.case.correct_code);
    if (oversized) return oversized;
    const admission = await admitCase(input.case, await context.sandbox());
    if ("admitted" in admission) return { status: "accepted", value: admission.admitted };
    return rejectedFor(admission.check, admission.reason);
  },
};
