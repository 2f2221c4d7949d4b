import { fixer } from "../../../agents/fixer.ts";
import { admitCase, testSuiteOf } from "../../cases/admit.ts";
import type { Case } from "../../cases/case.ts";
import { describeExecution } from "../../cases/describe.ts";
import { runProgram, type TestSuite } from "../../cases/execution.ts";
import { findSpecialCasing } from "../../cases/special-casing.ts";
import { unixLines } from "../../core/text.ts";
import type { Check } from "../../engine/checks.ts";
import type { Writer } from "../../engine/refine.ts";
import { type Outcome, rejectedAfter, rejectedFor } from "../../engine/task.ts";
import { changesBetween } from "../../python/changes.ts";
import { readProgram, tokensOf } from "../../python/program.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { askAuthor, type CompletionJob, orNone } from "./author.ts";
import { type Origin, withOrigins } from "./fields.ts";
import { type FailureFinder, failureFinder } from "./first-failure.ts";
import { isSmallFix, smallestRepair } from "./repair.ts";

interface Context {
  kase: Case;
  /** A correct program for the task, or "". */
  solution: string;
  suite: TestSuite;
  findFailure: FailureFinder;
  failures: string;
  sandbox: Sandbox;
}
interface Fix {
  diagnosis: string;
  code: string;
}

/** For the tests of a task that has no correct program to measure. */
const UNMEASURED_STEPS = 1_000_000;

const codeOf = ({ code }: Fix): string => unixLines(code).replace(/^\s*```\w*\n([\s\S]*?)```\s*$/, "$1");

/** A model tidies as it goes. Its program is only a donor, so that the student's own text stays. */
async function paredFix(fix: Fix, { kase, findFailure }: Context): Promise<string> {
  return (await smallestRepair(kase.buggy_code, [codeOf(fix)], findFailure)) ?? codeOf(fix);
}

const fixPasses: Check<Fix, Context> = {
  name: "fix_passes",
  version: 1,
  async run(fix, { suite, sandbox }) {
    const execution = await runProgram(suite, codeOf(fix), sandbox);
    return execution.passed ? [] : [`The repaired program still fails. ${describeExecution(suite, execution)}`];
  },
};

/** Of the student's tokens. What is added doesn't count, since an unfinished program needs much. */
function keepsMost(buggy: string, fixed: string): boolean {
  const own = readProgram(buggy);
  const removed = changesBetween(own, readProgram(fixed)).flatMap((change) => change.removed);
  return removed.length <= tokensOf(own).length / 2;
}

const fixIsMinimal: Check<Fix, Context> = {
  name: "fix_is_minimal",
  version: 1,
  async run(fix, context) {
    if (await context.findFailure(codeOf(fix))) return [];
    const correct_code = await paredFix(fix, context);
    if (isSmallFix(context.kase.buggy_code, correct_code) || keepsMost(context.kase.buggy_code, correct_code))
      return [];
    return [
      "The repair rewrites over half of the program. Keep the student's approach, and change only what is wrong.",
    ];
  },
};

const fixIsGeneral: Check<Fix, Context> = {
  name: "fix_is_general",
  version: 1,
  async run(fix, { kase, solution, suite, findFailure, sandbox }) {
    if (await findFailure(codeOf(fix))) return [];
    const failure = await runProgram(suite, kase.buggy_code, sandbox);
    const evidence = { ...suite.evidence, failure, rewrite: true, bugs: [], set_aside: [] };
    const known = { ...kase, tests: suite.tests, correct_code: solution, evidence };
    const finding = await findSpecialCasing(known, codeOf(fix), sandbox);
    return finding ? [finding] : [];
  },
};

export const fixAuthor: Writer<Fix, Context> = {
  agent: fixer,
  checks: [fixPasses, fixIsMinimal, fixIsGeneral],
  fill: ({ kase, solution, failures }) => ({
    problem: kase.problem,
    setup: orNone(kase.setup),
    reference: orNone(solution),
    buggy_code: kase.buggy_code,
    failures,
  }),
};

async function suiteFor(kase: Case, solution: string, sandbox: Sandbox): Promise<TestSuite> {
  if (solution) return (await testSuiteOf({ ...kase, correct_code: solution }, sandbox)).suite;
  return { ...kase, evidence: { step_limits: kase.tests.map(() => UNMEASURED_STEPS) } };
}

/** A small fix from the donors costs nothing, so a model is asked only where they have none. */
export async function withFix(
  kase: Case,
  solution: string,
  donors: string[],
  job: CompletionJob,
): Promise<Outcome<Case>> {
  const { sandbox } = job;
  const fixedBy = (correct_code: string, origin: Origin): Outcome<Case> => ({
    status: "accepted",
    value: withOrigins({ ...kase, correct_code }, { correct_code: origin }),
  });
  const suite = await suiteFor(kase, solution, sandbox);
  const findFailure = failureFinder(suite, sandbox);
  if (suite.tests.length === 0 || !(await findFailure(kase.buggy_code))) {
    // Admission has the words for what is wrong here.
    const admission = await admitCase({ ...kase, correct_code: solution || kase.buggy_code }, sandbox);
    if (!("admitted" in admission)) return rejectedFor(admission.check, admission.reason);
  }
  const derived = await smallestRepair(kase.buggy_code, donors, findFailure);
  if (derived && isSmallFix(kase.buggy_code, derived)) return fixedBy(derived, "derived");

  const failures = describeExecution(suite, await runProgram(suite, kase.buggy_code, sandbox));
  const context = { kase, solution, suite, findFailure, failures, sandbox };
  const written = await askAuthor(fixAuthor, context, job);
  if (written?.draft) return fixedBy(await paredFix(written.draft, context), "generated");
  if (derived) return fixedBy(derived, "derived");
  if (solution) return fixedBy(solution, "copied");
  if (written) return rejectedAfter(written.rejected);
  return rejectedFor(
    "has-correct-code",
    "it has no correct program. Add one, or give --model, and a model writes a fix.",
  );
}
