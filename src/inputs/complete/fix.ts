import { fixer } from "../../../agents/fixer.ts";
import { admitCase, testSuiteOf } from "../../cases/admit.ts";
import type { Case } from "../../cases/case.ts";
import { describeExecution } from "../../cases/describe.ts";
import { runProgram, type TestSuite } from "../../cases/execution.ts";
import { setupText } from "../../cases/files.ts";
import { findSpecialCasing } from "../../cases/special-casing.ts";
import { unixLines } from "../../core/text.ts";
import type { Check } from "../../engine/checks.ts";
import type { Writer } from "../../engine/refine.ts";
import { type Outcome, rejectedAfter, rejectedFor } from "../../engine/task.ts";
import { changesBetween } from "../../python/changes.ts";
import { readProgram, tokensOf } from "../../python/program.ts";
import { edited } from "../../python/repair/variants.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { askAuthor, type CompletionJob, orNone } from "./author.ts";
import { chooseFix, type Doubt, doubtAbout, type Trials, type WeighedFix } from "./choice.ts";
import { deriveFix, trialsFor, withShrunk } from "./derive.ts";
import { type Origin, withOrigins } from "./fields.ts";
import { isSmallFix, smallestRepair } from "./repair.ts";

interface Context extends Trials {
  kase: Case;
  /** A correct program for the task, or "". */
  solution: string;
  suite: TestSuite;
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
    setup: orNone(setupText(kase)),
    reference: orNone(solution),
    buggy_code: kase.buggy_code,
    failures,
  }),
};

async function suiteFor(kase: Case, solution: string, sandbox: Sandbox): Promise<TestSuite> {
  if (solution) return (await testSuiteOf({ ...kase, correct_code: solution }, sandbox)).suite;
  return { ...kase, evidence: { step_limits: kase.tests.map(() => UNMEASURED_STEPS) } };
}

/** Where little parts them, a fix that was written for this program beats one that was only found to pass. */
const DOUBT_FACTOR = 1.3;

/** The model's fix without whatever the tests don't need, unless the derived fix is clearly better. */
async function writtenFix(fix: Fix, derived: WeighedFix | null, context: Context): Promise<string | null> {
  const buggy = context.kase.buggy_code;
  const pared = await paredFix(fix, context);
  const restated = edited(buggy, changesBetween(readProgram(buggy), readProgram(codeOf(fix))));
  const rival = derived && { ...derived, cost: derived.cost * DOUBT_FACTOR };
  const chosen = await chooseFix(buggy, await withShrunk(buggy, [pared, restated], context), context, rival);
  if (!chosen) return pared;
  return chosen === rival ? null : chosen.code;
}

/** A derived fix costs nothing, so a model is asked only where there is none, or it is doubtful. */
export async function withFix(
  kase: Case,
  solution: string,
  donors: string[],
  job: CompletionJob,
): Promise<Outcome<Case>> {
  const { sandbox } = job;
  const fixedBy = (correct_code: string, origin: Origin, doubt: Doubt | null = null): Outcome<Case> => ({
    status: "accepted",
    value: withOrigins(
      { ...kase, correct_code },
      { correct_code: origin, ...(doubt && { "correct_code.doubt": doubt }) },
    ),
  });
  const suite = await suiteFor(kase, solution, sandbox);
  const task = { suite, solution, donors, sandbox };
  const trials = trialsFor(task);
  if (suite.tests.length === 0 || !(await trials.findFailure(kase.buggy_code))) {
    // Admission has the words for what is wrong here.
    const admission = await admitCase({ ...kase, correct_code: solution || kase.buggy_code }, sandbox);
    if (!("admitted" in admission)) return rejectedFor(admission.check, admission.reason);
  }
  // With no correct program to compare with, an edit that passes by luck would look like a fix.
  const derived = donors.length > 0 ? await deriveFix(kase.buggy_code, task) : null;
  const doubt = derived ? doubtAbout(kase.buggy_code, derived) : "large";
  if (derived && !doubt) return fixedBy(derived.code, "derived");

  const failures = describeExecution(suite, await runProgram(suite, kase.buggy_code, sandbox));
  const context = { kase, solution, suite, ...trials, failures, sandbox };
  const written = await askAuthor(fixAuthor, context, job);
  const generated = written?.draft && (await writtenFix(written.draft, derived, context));
  if (generated) return fixedBy(generated, "generated");
  if (derived) return fixedBy(derived.code, "derived", doubt);
  if (solution) return fixedBy(solution, "copied", doubt);
  if (written) return rejectedAfter(written.rejected);
  return rejectedFor(
    "has-correct-code",
    "it has no correct program. Add one, or give --model, and a model writes a fix.",
  );
}
