import type { Sandbox, TestResult } from "../sandbox/sandbox.ts";
import type { AdmittedCase, Case, Execution } from "./case.ts";

/** As much of a case as running a program needs, which admission has before the rest. */
export type TestSuite = Pick<Case, "setup" | "tests"> & { evidence: Pick<AdmittedCase["evidence"], "step_limits"> };

export const isPass = ({ verdict }: TestResult): boolean => verdict === "pass";

export async function runProgram(kase: TestSuite, code: string, sandbox: Sandbox): Promise<Execution> {
  const { setup, tests, evidence } = kase;
  const results = await sandbox.run({ code, setup, tests, stepLimits: evidence.step_limits });
  return { passed: results.every(isPass), results };
}

/** Cheaper than `runProgram` where the other results don't matter. Undefined when every test passes. */
export async function firstFailure(kase: TestSuite, code: string, sandbox: Sandbox): Promise<TestResult | undefined> {
  const { setup, tests, evidence } = kase;
  const results = await sandbox.run({ code, setup, tests, stepLimits: evidence.step_limits, stopAtFailure: true });
  return results.find((result) => !isPass(result));
}

export async function passes(kase: TestSuite, code: string, sandbox: Sandbox): Promise<boolean> {
  return (await firstFailure(kase, code, sandbox)) === undefined;
}
