import { admitCase, admitTask, testSuiteOf } from "../../cases/admit.ts";
import type { AdmittedCase, Bug, Evidence } from "../../cases/case.ts";
import { runProgram } from "../../cases/execution.ts";
import type { CaseRow } from "../../corpus/files.ts";
import type { TestResult } from "../../sandbox/sandbox.ts";
import { findingsUnder } from "./checks.ts";
import { compareFields, describeDifference, firstDifference } from "./difference.ts";
import { compareExecution, compareResult, type Rerunner } from "./executions.ts";
import { type RowFindings, within } from "./report.ts";

/** Pythons count steps differently, but not by this much. A lower limit could pass a sound program off as endless. */
const LIMIT_TOLERANCE = 4;

function checkLimits(stored: Evidence, fresh: Evidence, findings: RowFindings): void {
  const isNear = (limit: number, index: number): boolean => {
    const ratio = (stored.step_limits[index] ?? 0) / limit;
    return ratio >= 1 / LIMIT_TOLERANCE && ratio <= LIMIT_TOLERANCE;
  };
  if (stored.step_limits.length === fresh.step_limits.length && fresh.step_limits.every(isNear)) return;
  compareFields(stored, { step_limits: fresh.step_limits }, "the correct program", findings);
}

const fixOf = ({ id, line, edits, before, after }: Bug): object => ({ id, line, edits, before, after });

async function checkBugs(
  kase: AdmittedCase,
  fresh: Evidence,
  { exact }: Rerunner,
  findings: RowFindings,
): Promise<void> {
  const { bugs, rewrite } = kase.evidence;
  const difference = firstDifference(
    { rewrite, bugs: bugs.map(fixOf) },
    { rewrite: fresh.rewrite, bugs: fresh.bugs.map(fixOf) },
    "evidence",
  );
  if (difference) return findings.disagree("evidence", describeDifference(difference, "running the case"));
  for (const [index, bug] of bugs.entries()) {
    const { test, result } = fresh.bugs[index] as Bug;
    const ofBug = within(findings, `bug ${bug.id}`);
    const again = async (sandbox: Rerunner["sandbox"]): Promise<TestResult | undefined> => {
      const admission = await admitCase(kase, sandbox);
      return "admitted" in admission ? admission.admitted.evidence.bugs[index]?.result : undefined;
    };
    if (bug.test === test) await compareResult(bug.result, result, exact && (() => again(exact)), ofBug);
    // Which test is the simplest may differ between Pythons.
    else if (exact) compareFields(bug, { test }, "running the case", ofBug);
  }
}

async function checkSetAside(kase: AdmittedCase, { sandbox }: Rerunner, findings: RowFindings): Promise<void> {
  const tests = kase.evidence.set_aside.map(({ test }) => test);
  if (tests.length === 0) return;
  for (const test of (await testSuiteOf({ ...kase, tests }, sandbox)).suite.tests) {
    findings.disagree("evidence", `set_aside[${tests.indexOf(test)}] is a test that the correct program passes.`);
  }
}

/** Admits the case again, and compares the evidence. */
export async function checkCase(kase: CaseRow, rerunner: Rerunner, findings: RowFindings): Promise<void> {
  const admission = await admitCase(kase, rerunner.sandbox);
  if (!("admitted" in admission))
    return findings.disagree("admission", `It would not be admitted: ${admission.reason}`);
  const { evidence } = admission.admitted;
  if (evidence.set_aside.length > 0) {
    return findings.disagree("admission", `${evidence.set_aside.map(({ reason }) => reason).join("; ")}.`);
  }
  const { exact } = rerunner;
  const again = exact && (() => runProgram(admission.admitted, kase.buggy_code, exact));
  await compareExecution(kase.evidence.failure, evidence.failure, again, within(findings, "The buggy program"));
  const ofMethod = findingsUnder(admitTask, kase, findings);
  checkLimits(kase.evidence, evidence, ofMethod);
  await checkBugs(kase, evidence, rerunner, ofMethod);
  await checkSetAside(kase, rerunner, findings);
}
