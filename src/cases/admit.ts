import { plural, shorten } from "../core/text.ts";
import type { Task } from "../engine/task.ts";
import { rejectedFor } from "../engine/task.ts";
import type { Sandbox, Test, TestResult } from "../sandbox/sandbox.ts";
import type { Workspace } from "../sandbox/workspace.ts";
import { findBugs } from "./bugs.ts";
import type { AdmittedCase, Case, Evidence } from "./case.ts";
import { causeOf, NARROW_SIZES, type Refusal } from "./causes.ts";
import { isPass, passes, runProgram, type TestSuite, workspaceOf } from "./execution.ts";
import { failsByMaxsize, unfaithfulFailure, withNeeds } from "./faithfulness.ts";
import { tooDifferent } from "./size-limit.ts";

/** Buggy programs that finish were measured at under four times the reference's steps. */
const STEP_FACTOR = 10;
const LEAST_STEPS = 100_000;
const MOST_REFERENCE_STEPS = 1_000_000;
const USUAL_REMEDY = "The solution and the test disagree, so correct whichever is wrong.";

export type Admission = { admitted: AdmittedCase } | Refusal;

function whySetAside(test: Test, number: number, { verdict, actual, message, line }: TestResult): string {
  if (verdict === "timeout") return `the correct code needs over a million steps, or too long, for test ${number}`;
  if (verdict === "syntax" && line > 0) return `the correct code doesn't parse (line ${line}, ${message})`;
  const show = (text: string): string => shorten(test.kind === "stdio" ? JSON.stringify(text) : text, 120);
  const compared = verdict === "wrong" && (test.kind === "call" || test.kind === "stdio");
  const detail = compared ? `expected ${show(test.expected)}, got ${show(actual)}` : shorten(message, 200) || verdict;
  return `the correct code fails test ${number} (${detail})`;
}

const withCeiling = <Suite extends Pick<Case, "tests">>(kase: Suite) => ({
  ...kase,
  evidence: { step_limits: kase.tests.map(() => MOST_REFERENCE_STEPS) },
});

/** Names the two slips that make a sound program fail every test. */
async function slipIn(kase: Case, sandbox: Sandbox): Promise<string | undefined> {
  if (kase.buggy_code !== "" && (await passes(withCeiling(kase), kase.buggy_code, sandbox))) {
    return "The buggy code passes every test, so the two may be swapped.";
  }
  if (kase.tests.every(({ kind }) => kind === "stdio") && !/\b(print|stdout)\b/.test(kase.setup + kase.correct_code)) {
    return 'The tests compare what is printed, and it prints nothing. Test a function with {"call": ..., "expected": ...}.';
  }
  return undefined;
}

/** Why a case is refused whose correct program fails the tests that are `setAside`, with the remedy for the cause. */
export async function refusal(kase: Case, setAside: Evidence["set_aside"], sandbox: Sandbox): Promise<Refusal> {
  const reasons = [...new Set(setAside.map(({ reason }) => reason))];
  if (reasons.length === 0) {
    return { check: "buggy-code-fails", reason: "the buggy code passes every test. Add a test that shows its bug." };
  }
  const suite = withCeiling(kase);
  const { results } = await runProgram(suite, kase.correct_code, sandbox);
  const slip = results.some(isPass) ? undefined : await slipIn(kase, sandbox);
  for (const [index, result] of results.entries()) {
    const cause = causeOf(kase.correct_code, result, sandbox.runtime);
    // A buggy program that was given as the correct one may well loop, or misspell a name.
    if (!cause || (slip && cause.mayBeBug)) continue;
    const reason = whySetAside(kase.tests[index] as Test, index + 1, result);
    return { check: cause.check, reason: `${reason}. ${cause.remedy}` };
  }
  const { check, remedy } = (await failsByMaxsize(suite, kase.correct_code, sandbox))
    ? NARROW_SIZES
    : { check: "correct-code-passes", remedy: slip ?? USUAL_REMEDY };
  const more = reasons.length > 3 ? `; ${plural(reasons.length - 3, "more test")} too` : "";
  return { check, reason: `${reasons.slice(0, 3).join("; ")}${more}. ${remedy}` };
}

/** The tests that the correct program passes, with the steps that each may take, and the others with the reason. */
export async function testSuiteOf(
  kase: Workspace & Pick<Case, "tests" | "correct_code">,
  sandbox: Sandbox,
): Promise<{ suite: TestSuite; set_aside: Evidence["set_aside"] }> {
  const reference = await runProgram(withCeiling(kase), kase.correct_code, sandbox);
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
  if (suite.tests.length === 0) return refusal(kase, set_aside, sandbox);

  const examined = { ...kase, ...suite };
  const failure = await runProgram(examined, kase.buggy_code, sandbox);
  if (failure.passed) return refusal(kase, set_aside, sandbox);
  const bugs = await findBugs(examined, sandbox);
  const evidence = { failure, rewrite: !bugs, bugs: bugs ?? [], ...suite.evidence, set_aside };
  return { admitted: { ...examined, evidence } };
}

/** A few tests may be wrong. When most are against it, it is the correct program that is, and it must not be taught. */
export function failsMostTests(passing: number, setAside: Evidence["set_aside"]): boolean {
  const failed = setAside.filter(({ reason }) => /^the correct code fails (?!.*No module named 'pytest')/.test(reason));
  return passing === 0 || failed.length > passing;
}

export const admitTask: Task<{ case: Case }, AdmittedCase> = {
  kind: "evidence",
  version: 2,
  runsPrograms: true,
  bindings: [],
  async run(_id, input, context) {
    const oversized = tooDifferent(input.case.buggy_code, input.case.correct_code);
    if (oversized) return oversized;
    const sandbox = await context.sandbox();
    const kase = await withNeeds(input.case, MOST_REFERENCE_STEPS, sandbox);
    const admission = await admitCase(kase, sandbox);
    if (!("admitted" in admission)) return rejectedFor(admission.check, admission.reason);
    const { tests, evidence } = admission.admitted;
    const doubt = failsMostTests(tests.length, evidence.set_aside)
      ? await refusal(kase, evidence.set_aside, sandbox)
      : await unfaithfulFailure(admission.admitted, sandbox);
    return doubt ? rejectedFor(doubt.check, doubt.reason) : { status: "accepted", value: admission.admitted };
  },
};
